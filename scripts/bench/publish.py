#!/usr/bin/env python3
"""Put the tables of bench runs into a page, each between <!-- SECTION --> and <!-- end -->."""

import argparse
import re
import sys
from itertools import groupby
from pathlib import Path

from results import Row, read_results, table


def block(setup: dict[str, str], rows: list[Row]) -> str:
    gpu = "" if setup["GPU"] == "none" else f"; {setup['GPU']}"
    commands = dict.fromkeys(command for row in rows for command in row.commands)
    return (
        f"weft {setup['version']}, {setup['LM']} LM; {setup['cores']} cores of {setup['CPU']}{gpu}."
        f"\n\n{table(rows)}\n<details><summary>Commands</summary>\n\n"
        + "".join(f"    {command}\n" for command in commands)
        + "\n</details>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("results", type=Path, nargs="+")
    args = parser.parse_args()
    page = args.page.read_text()
    for setup, rows in map(read_results, args.results):
        for section, its_rows in groupby(rows, lambda row: row.section):
            place = re.search(f"<!-- {section} -->\n(.*?)<!-- end -->", page, re.DOTALL)
            if not place:
                sys.exit(f"publish: {args.page} has no place for the section {section}")
            page = page[: place.start(1)] + block(setup, list(its_rows)) + page[place.end(1) :]
    args.page.write_text(page)


if __name__ == "__main__":
    main()
