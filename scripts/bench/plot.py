#!/usr/bin/env python3
"""Plot how many times faster than its peers weft is, from the JSON of one or more bench runs."""

import argparse
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from results import Row, number, read_results

SPEEDS = ("CPU s", "frames/s", "arcs/s")
PEERS = ("Kaldi", "OpenFst", "k2")
MEASURED, RECORDED = "#2b6cb0", "#63a375"


def is_race(row: Row) -> bool:
    return bool(row.gain) and row.unit in SPEEDS and str(row.against).startswith(PEERS)


def draw(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(9, 1 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colors = [RECORDED if "recorded" in str(row.against) else MEASURED for row in rows]
    gains = [row.gain or 0 for row in rows]
    bars = axes.barh(range(len(rows)), gains, color=colors)
    labels = [f"{number(gain)}x {row.against}" for gain, row in zip(gains, rows, strict=True)]
    axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.set_yticks(range(len(rows)), [row.name for row in rows])
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlim(0, 1.3 * max(1, *gains))
    axes.set_xlabel("times as fast as the peer (the line is at 1)")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a name that ends in .svg or .png")
    parser.add_argument("results", type=Path, nargs="+")
    args = parser.parse_args()
    rows = [row for path in args.results for row in read_results(path)[1]]
    races = list(filter(is_race, rows))
    if not races:
        print("plot: these results compare no speed with a peer's", file=sys.stderr)
        return
    # Text stays text, and the same results give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        draw(races).savefig(args.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
