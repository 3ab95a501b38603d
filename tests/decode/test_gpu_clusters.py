"""A search that has a GPU nearly to itself gets a cluster of blocks if its frames are large."""

import json
import re

import numpy as np
import pytest
from devices import sanitize
from reference_search import matrix_table, write_search

WIDE = "--beam=12 --lattice-beam=4"


@pytest.fixture(autouse=True)
def clusters(gpu, gpu_listing):
    if int(re.search(r"sm_(\d+)", gpu_listing.stdout)[1]) < 90:
        pytest.skip("NOT TESTED, no clusters of blocks: use a GPU of sm_90 or later")


def command(options, name):
    return f"fsa-decode {options.format(name)} --report={name}.json graph ark:scores ark:{name}"


def frames_in_clusters(sh, options):
    """After a run on the GPU, whose lattices must be the CPU's."""
    sh(f"WEFT_DEVICE=cpu {command(options, 'cpu')} && cmp cpu gpu")
    return json.loads(sh.read("gpu.json"))["counts"].get("frames_in_clusters", 0)


def search(sh, options):
    sh(f"WEFT_DEVICE=cuda {command(options, 'gpu')}")
    return frames_in_clusters(sh, options)


@pytest.mark.parametrize(
    "options",
    [
        WIDE,
        "--beam=12 --lattice-beam=0",
        "--beam=30 --max-active=1500 --lattice-beam=3",
        "--beam=1 --min-active=2000 --lattice-beam=1",
        "--beam=30 --max-active=100000 --lattice-beam=2",
    ],
)
def test_one_utterance_after_another(sh, options):
    write_search(sh, 30000, [40, 200, 30, 1, 0, 25])
    assert search(sh, f"--batch-size=1 {options}") > 100


@pytest.mark.parametrize("batch", [5, 24, 384])
def test_clusters_of_each_size_take_over_from_blocks(sh, batch):
    write_search(sh, 30000, [150, 20, 60] * 10)
    assert search(sh, f"--batch-size={batch} {WIDE}") > 0


def test_frames_too_large_for_the_shared_memory_of_a_cluster(sh):
    write_search(sh, 300000, [24])
    assert search(sh, "--beam=60 --max-active=1000000 --lattice-beam=1") > 5


def test_chunks_and_the_words_so_far(sh):
    write_search(sh, 30000, [15, 9, 0, 70, 1, 12, 30], keys="aaaaabb")
    assert search(sh, f"--chunks --write-partials={{}}.txt {WIDE}") > 100
    assert sh.read("gpu.txt") == sh.read("cpu.txt")


def test_a_search_that_gets_stuck(sh):
    first, second = write_search(sh, 30000, [30, 30])
    second[20] = -np.inf
    sh.write("scores", matrix_table([("a", first), ("b", second)]))
    assert search(sh, f"--batch-size=1 {WIDE}") >= 20
    assert json.loads(sh.read("gpu.json"))["flagged"]["partial"] == ["b"]


def test_small_frames_stay_in_one_block(sh):
    write_search(sh, 500, [300, 300])
    assert search(sh, f"--batch-size=1 {WIDE}") == 0


@pytest.mark.parametrize("tool", ["memcheck", "synccheck"])
def test_the_sanitizer_finds_nothing(sh, tool):
    write_search(sh, 30000, [9, 14, 3], keys="aab")
    options = "--chunks --beam=40 --max-active=9000 --lattice-beam=5"
    sanitize(sh, tool, command(options, "gpu"))
    assert frames_in_clusters(sh, options) >= 14


def test_racecheck_finds_nothing(sh):
    """It takes seconds for a frame, so the start reaches many states at once."""
    write_search(sh, 1500, [1, 3], keys="aa")
    fan_out = "".join(f"0 {state} {state % 20 + 1} 0 {state / 1024}\n" for state in range(1, 1500))
    sh.write("graph", fan_out + sh.read("graph").decode())
    options = "--chunks --beam=40 --max-active=1100 --lattice-beam=2"
    sanitize(sh, "racecheck", command(options, "gpu"))
    assert frames_in_clusters(sh, options) >= 2
