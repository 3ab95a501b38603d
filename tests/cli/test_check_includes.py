"""The lint that holds the includes to docs/architecture.md."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def check(sh, source, header, status):
    (sh.folder / "docs").mkdir()
    shutil.copy(ROOT / "docs/architecture.md", sh.folder / "docs")
    (sh.folder / source).parent.mkdir(parents=True)
    sh.write(source, f'/* A comment. */\n#include "{header}"\n')
    return sh.run(f"'{ROOT}/scripts/lint/check_includes.py' .", status).stderr


@pytest.mark.parametrize(
    ("source", "header"),
    [("src/lib/ops/a.c", "base/error.h"), ("src/kernels/search/a.cu", "search/rule.h")],
)
def test_includes_that_point_down_pass(sh, source, header):
    assert check(sh, source, header, 0) == ""


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/lib/io/a.c", "algo/compose.h"),
        ("src/lib/base/a.h", "fsa/fsa.h"),
        ("src/tools/cli/a.c", "base/error.h"),
        ("src/kernels/a.cu", "algo/compose.h"),
    ],
)
def test_other_includes_are_named(sh, source, header):
    message = check(sh, source, header, 1)
    assert f"{source}:2:" in message
    assert f"may not include {header}" in message


def test_a_new_folder_needs_a_row(sh):
    assert "not in docs/architecture.md" in check(sh, "src/lib/new/a.c", "base/error.h", 1)
