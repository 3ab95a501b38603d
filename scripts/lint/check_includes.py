#!/usr/bin/env python3
"""Check that includes point the way that the table in docs/architecture.md says."""

import argparse
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

Layout = dict[str, list[str]]


def read_layout(page: Path) -> Layout:
    """For each folder, the folders of the library and the patterns of files that it includes."""
    rows = re.findall(r"^\| `(src/[\w/]+)` \|.*\|(.*)\|$", page.read_text(), re.MULTILINE)
    return {folder: re.findall(r"[\w/*.]+", includes) for folder, includes in rows}


def patterns(layout: Layout, folder: str) -> Iterator[str]:
    yield f"{Path(folder).name}/*"
    for name in layout[folder]:
        if f"src/lib/{name}" in layout:
            yield from patterns(layout, f"src/lib/{name}")
        else:
            yield name


def faults_of(root: Path, layout: Layout, source: Path) -> Iterator[str]:
    name = source.relative_to(root)
    folder = next((folder for folder in layout if name.is_relative_to(folder)), None)
    if folder is None:
        yield f"{name}: its folder is not in docs/architecture.md"
        return
    allowed = list(patterns(layout, folder))
    for number, line in enumerate(source.read_text().splitlines(), 1):
        include = re.match(r'#\s*include "(.*)"', line)
        if not include:
            continue
        header = include[1]
        places = (source.parent, root / folder)
        is_own = ".." not in header and any((place / header).exists() for place in places)
        if not is_own and not any(fnmatch(header, pattern) for pattern in allowed):
            yield f"{name}:{number}: {folder} may not include {header}; see docs/architecture.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the top of the source tree")
    root = parser.parse_args().root
    layout = read_layout(root / "docs/architecture.md")
    sources = sorted(path for path in (root / "src").rglob("*.*") if path.name != "weft.h")
    faults = [fault for source in sources for fault in faults_of(root, layout, source)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
