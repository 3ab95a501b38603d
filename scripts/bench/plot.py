#!/usr/bin/env python3
"""Plot how many times faster than its peers weft is, from the tables in a page of results."""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from results import number

SECTION = re.compile(r"(?:### |<!-- )([a-z-]+)(?: -->)?")
RACE = re.compile(
    r"\| (?P<name>[^|]+) \| [\d.,]+ (?:CPU s|frames/s|arcs/s) "
    r"\| (?P<peer>(?:Kaldi|OpenFst|k2)[^|:]*): [^|]+ \| (?P<gain>[\d.,]+)x \|"
)
MEASURED, RECORDED = "#2b6cb0", "#63a375"


@dataclass(frozen=True)
class Race:
    section: str
    name: str
    peer: str
    gain: float


def read_races(page: Path) -> list[Race]:
    races = []
    section = ""
    for line in page.read_text().splitlines():
        if heading := SECTION.fullmatch(line):
            section = heading[1]
        elif row := RACE.match(line):
            gain = float(row["gain"].replace(",", ""))
            races.append(Race(section, row["name"], row["peer"], gain))
    return races


def draw(races: list[Race]) -> Figure:
    figure = Figure(figsize=(9, 1 + 0.32 * len(races)), layout="constrained")
    axes = figure.subplots()
    colors = [RECORDED if "recorded" in race.peer else MEASURED for race in races]
    gains = [race.gain for race in races]
    bars = axes.barh(range(len(races)), gains, color=colors)
    labels = [f"{number(race.gain)}x {race.peer}" for race in races]
    axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.set_yticks(range(len(races)), [race.name for race in races])
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlim(0, 1.3 * max(1, *gains))
    axes.set_xlabel("times as fast as the peer (the line is at 1)")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a name that ends in .svg or .png")
    parser.add_argument("page", type=Path, help="a run's results.md, or docs/performance.md")
    parser.add_argument("sections", nargs="*", help="(all)")
    args = parser.parse_args()
    races = read_races(args.page)
    if args.sections:
        races = [race for race in races if race.section in args.sections]
    if not races:
        print("plot: these results compare no speed with a peer's", file=sys.stderr)
        return
    # Text stays text, and the same results give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        draw(races).savefig(args.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
