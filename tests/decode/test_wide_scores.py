"""Large matrices are read on several threads, and go to a GPU a tile at a time. A pipe gives the
same scores whole, on one thread."""

import json

import numpy as np
import pytest
from small_ctc import LETTERS, make_graph, say

TOKENS = LETTERS + [chr(0x4E00 + index) for index in range(2000)]
# More than a tile, which has 65 of these rows.
RIGHT = say(["cat", "sat", "at", "a", "cast"] * 2, TOKENS, peak=14).astype("f4")
FLAT = np.ones((70, len(TOKENS)), "f4")


def with_value(row, value):
    scores = RIGHT.copy()
    scores[row, 1500] = value
    return scores


FORMS = {
    "right": RIGHT,
    "short": RIGHT[:1],
    "half": RIGHT.astype("f2"),
    "double": RIGHT.astype(">f8"),
    "by_columns": np.asfortranarray(RIGHT),
    "late_logits": np.vstack([RIGHT, RIGHT + 3]),
    "probabilities": np.exp(RIGHT),
    "padded": np.vstack([RIGHT, 0 * FLAT, -100 * FLAT, RIGHT, -5 * FLAT]),
    "only_padding": -100 * FLAT,
    "nan": np.vstack([-100 * FLAT, with_value(70, np.nan)]),
    "infinity": with_value(-1, np.inf),
    "wrong_blank": np.roll(RIGHT, 1, axis=1),
    "narrow": np.tile(RIGHT[:, :4], (20, 1)),
}


def outcome(sh, options, script):
    command = f"fsa-decode --allow-commands --report=report.json {options} g scp:{script} ark:lats"
    sh.run(command, status=1)
    failed = json.loads(sh.read("report.json"))["failed"]
    return sh.read("lats"), [(item["key"], item["error"].split(": ", 1)[1]) for item in failed]


@pytest.mark.parametrize("options", ["", "--skip-blank=0.99"])
def test_files_give_the_lattices_and_errors_of_a_pipe(sh, device, options):
    make_graph(sh, tokens=TOKENS)
    for key, scores in FORMS.items():
        np.save(sh.folder / key, scores)
    sh.write("files.scp", "".join(f"{key} {key}.npy\n" for key in FORMS) + "part right.npy[3:70]\n")
    sh(r"sed -E 's/ (.*npy)/ cat \1 |/' files.scp > pipes.scp")
    expected = outcome(sh, f"{options} --device=cpu --num-threads=1", "pipes.scp")
    assert [key for key, _ in expected[1]] == ["nan", "infinity", "wrong_blank", "narrow"]
    assert outcome(sh, f"{options} --device={device} --num-threads=4", "files.scp") == expected
    counts = json.loads(sh.read("report.json"))["counts"]
    assert counts.get("utterances_uploaded", 0) == (7 if device == "cuda" else 0)


@pytest.mark.parametrize("limit", ["", "--max-memory=200M"])
def test_utterances_that_share_a_copy_keep_their_own_scores(sh, gpu, limit):
    """Some lose rows as padding, and some fail after a tile has been sent."""
    make_graph(sh, tokens=TOKENS)
    rng = np.random.RandomState(3)
    for index in range(150):
        scores = RIGHT[: rng.randint(3, len(RIGHT))] * np.float32(1 + index / 1000)
        scores = [scores, np.vstack([scores, -100 * FLAT[:5]]), with_value(70, np.nan)][index % 3]
        np.save(sh.folder / f"u{index}", scores)
    sh.write("all.scp", "".join(f"u{index} u{index}.npy\n" for index in range(150)))
    expected = outcome(sh, "--device=cpu", "all.scp")
    assert len(expected[1]) == 50
    assert outcome(sh, f"--device=cuda --num-threads=8 {limit}", "all.scp") == expected
    assert json.loads(sh.read("report.json"))["counts"]["utterances_uploaded"] > 0


def test_waiting_utterances_keep_few_files_open(sh, device):
    make_graph(sh, tokens=TOKENS)
    np.save(sh.folder / "one.npy", RIGHT[:12])
    sh.write("many.scp", "".join(f"u{n} one.npy\n" for n in range(600)))
    log = sh(
        f"ulimit -n 200; fsa-decode --device={device} --batch-size=1 g scp:many.scp ark:o 2>&1"
    )
    assert "600 done" in log


def test_an_archive_that_is_cut_short_fails_in_its_place(sh, device):
    make_graph(sh, tokens=TOKENS)
    np.save(sh.folder / "one.npy", RIGHT)
    sh.write("three.scp", "a one.npy\nb one.npy\nc one.npy\n")
    sh("fsa-copy-scores scp:three.scp ark:three.ark")
    decode = f"fsa-decode --device={device} g ark:- ark:-"
    assert sh(f"{decode} < three.ark | cksum") == sh(f"cat three.ark | {decode} | cksum")
    sh("truncate -s -9 three.ark")
    assert "a matrix's values" in sh.fails(f"{decode} < three.ark > lats")
