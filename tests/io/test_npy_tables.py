"""Folders of .npy files, and streams of arrays without keys, as tables."""

import gzip
import io
import select
import subprocess

import numpy as np
import pytest
from reference_search import matrix_table

ARRAYS = {
    key: np.full((n + 1, 2), -n, np.float32) for n, key in enumerate(["B", "a", "a-1", "a.b"])
}


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.fixture
def folder(sh):
    (sh.folder / "d/sub.npy").mkdir(parents=True)
    for name in ["a.b", "a", "B"]:
        sh.write(f"d/{name}.npy", npy(ARRAYS[name]))
    sh.write("d/a-1.npy.gz", gzip.compress(npy(ARRAYS["a-1"])))
    sh.write("d/._a.npy", "macOS leaves such files")
    sh.write("d/notes.txt", "no scores")


@pytest.mark.parametrize("name", ["d", "d/", "ark:d", "scp:d/"])
def test_a_folder_is_a_table_in_the_order_of_its_keys(sh, folder, name):
    sh(f"fsa-copy-scores {name} ark:out")
    assert sh.read("out") == matrix_table(ARRAYS.items())


def test_a_folder_has_shards(sh, folder):
    sh("fsa-copy-scores --shard=2/2 d > out")
    assert sh.read("out") == matrix_table(list(ARRAYS.items())[1::2])


def test_a_bad_file_fails_alone(sh, folder):
    sh.write("d/A.npy", npy(ARRAYS["a"])[:-1])
    assert "A: d/A.npy: ends early" in sh.fails("fsa-copy-scores d ark:out")
    assert sh.read("out") == matrix_table(ARRAYS.items())


def test_keys_come_back_from_a_folder(sh):
    keys = sorted(["../up", ".a.", "a%2Fb", "a/b", "x|", "y:7", "z[0:1]"])
    sh.write("in", matrix_table([(key, ARRAYS["a"]) for key in keys]))
    sh("fsa-copy-scores ark:in d/ && fsa-copy-scores d | cmp - in")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("rm d/[aB]*", "d: the folder holds no .npy"),
        ("gzip -k d/a.npy", "a.npy and a.npy.gz have the same key"),
        ("cp d/a.npy 'd/a 2.npy'", "'a 2.npy' holds white space"),
    ],
)
def test_folders_that_are_no_table(sh, folder, change, message):
    assert message in sh.fails(f"{change} && fsa-copy-scores d ark:out")


def test_a_search_takes_a_folder(sh, folder):
    sh.write("graph", "0 0 1 1\n0\n")
    words = sh("fsa-decode graph d | fsa-best-path ark:- ark,t:-")
    assert [line.split() for line in words.splitlines()] == [
        [key, *"1" * len(array)] for key, array in ARRAYS.items()
    ]


def test_arrays_without_keys_share_one(sh):
    arrays = [ARRAYS["a"], np.zeros((0, 2)), np.array([]), ARRAYS["a.b"].astype(np.float16)]
    sh.write("talk.npy", b"".join(map(npy, arrays)))
    expected = [arrays[0], np.zeros((0, 0)), np.zeros((0, 0)), arrays[3]]
    for source, key in [("ark:- < talk.npy", "input"), ("ark:talk.npy", "talk")]:
        sh(f"fsa-copy-scores {source} > out")
        assert sh.read("out") == matrix_table([(key, array) for array in expected])
    assert "put ark: before the name" in sh.fails("fsa-copy-scores talk.npy")


def test_an_array_is_delivered_with_its_last_byte(sh):
    command = ["fsa-copy-scores", "ark:-", "ark,f:-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env=sh.env, **pipes) as program:
        for array in [ARRAYS["a"], np.zeros((0, 0)), ARRAYS["B"]]:
            program.stdin.write(npy(array))
            assert select.select([program.stdout], [], [], 60)[0]
            assert program.stdout.read(4096) == matrix_table([("input", array)])
    assert program.returncode == 0


@pytest.mark.parametrize("form", ["<f2", ">f2"])
def test_every_half_precision_value_is_read_exactly(sh, form):
    halves = np.arange(1 << 16, dtype="u2").view("f2")
    halves = halves[~np.isnan(halves)].reshape(2, -1)
    np.save(sh.folder / "in.npy", halves.astype(form))
    sh("fsa-copy-scores in.npy out.npy")
    assert np.load(sh.folder / "out.npy").tobytes() == halves.astype("f4").tobytes()
