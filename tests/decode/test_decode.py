"""fsa-decode against a plain statement of its rule, on each device, and on bad input."""

import json

import numpy as np
import pytest
from reference_search import (
    graph_text,
    matrix_table,
    parse_lattices,
    random_graph,
    random_scores,
    search,
)

LOOP = "0 0 1 0\n0 0 2 7 0.5\n0\n"


@pytest.fixture
def decode(device):
    """The command for each device."""
    return f"fsa-decode --device={device}"


def report_of(sh):
    return json.loads(sh.read("report.json"))


def write_cases(sh, cases):
    sh.write("graphs.txt", "".join(f"{k} \n{graph_text(g)}\n" for k, (g, _) in cases.items()))
    sh.write("scores.ark", matrix_table((key, scores) for key, (_, scores) in cases.items()))


def write_random_cases(sh, seed, count, frames=14):
    rng = np.random.RandomState(seed)
    cases = {
        f"utt{n:03}": (random_graph(rng, rng.randint(1, 40), 4), random_scores(rng, n % frames, 4))
        for n in range(count)
    }
    write_cases(sh, cases)
    return cases


def write_large_case(sh, states=2000, frames=(30, 3, 120, 0, 17), most_arcs=9):
    """Enough links to be pruned on the way."""
    rng = np.random.RandomState(5)
    sh.write("graph.txt", graph_text(random_graph(rng, states, 20, most_arcs, epsilons=0.1)))
    sh("fsa-compile --keep-state-numbering graph.txt graph.fst")
    entries = [(f"utt{n}", random_scores(rng, length, 20)) for n, length in enumerate(frames)]
    sh.write("scores.ark", matrix_table(entries))
    return entries


@pytest.mark.parametrize(
    "settings",
    [
        (4, 2, 0, 1000, 1),
        (3, 3, 4, 7, 0.7),
        (1, 5, 6, 6, 1),
        ("inf", "inf", 0, 5, 2),
        (0, 1, 0, 1, 1),
    ],
)
def test_lattices_follow_the_rule_exactly(sh, decode, settings):
    cases = write_random_cases(sh, settings[3], 100)
    names = ["beam", "lattice-beam", "min-active", "max-active", "acoustic-scale"]
    options = " ".join(f"--{name}={value}" for name, value in zip(names, settings, strict=True))
    sh(f"{decode} {options} --report=report.json ark:graphs.txt ark:scores.ark ark:out.ark")
    lattices = parse_lattices(sh.read("out.ark"))
    flagged = report_of(sh)["flagged"]["partial"]
    for key, (graph, scores) in cases.items():
        assert (lattices[key], key in flagged) == search(graph, scores, *settings), key


def test_pruning_on_the_way_changes_nothing(sh, decode):
    rng = np.random.RandomState(3)
    arcs = [
        (s, n, rng.randint(1, 5), n, np.float32(rng.rand())) for s in range(30) for n in range(30)
    ]
    graph = (arcs, {7: np.float32(0)})
    scores = random_scores(rng, 200, 4)
    sh.write("graph.txt", graph_text(graph))
    sh.write("scores.ark", matrix_table([("utt", scores)]))
    sh(f"{decode} --lattice-beam=6 graph.txt ark:scores.ark ark:out.ark")
    assert (
        parse_lattices(sh.read("out.ark"))["utt"] == search(graph, scores, 15, 6, 200, 7000, 1)[0]
    )


def peaky_case(rng):
    """One label stands out in each row, so that few tokens and an infinite beam come in turn."""
    arcs, finals = random_graph(rng, 60, 12, most_arcs=14, epsilons=0.12)
    arcs = [(s, n, i, o, cost if i else np.float32(4 * cost)) for s, n, i, o, cost in arcs]
    scores = rng.uniform(-40, -3, (rng.randint(2, 12), 12)).astype(np.float32)
    scores[np.arange(len(scores)), rng.randint(12, size=len(scores))] = 0
    if rng.rand() < 0.1:
        scores[-1] = -np.inf
    return (arcs, dict(list(finals.items())[:2])), scores


@pytest.mark.parametrize(("beam", "lattice_beam", "min_active"), [(1, 0.1, 4), (2, 6, 9)])
def test_narrowing_an_infinite_beam_changes_nothing(sh, decode, beam, lattice_beam, min_active):
    rng = np.random.RandomState(min_active)
    cases = {f"utt{n:03}": peaky_case(rng) for n in range(150)}
    write_cases(sh, cases)
    command = (
        f"{decode} --beam={beam} --lattice-beam={lattice_beam} --min-active={min_active} "
        "--report=report.json"
    )
    sh(f"{command} ark:graphs.txt ark:scores.ark ark:out.ark")
    lattices = parse_lattices(sh.read("out.ark"))
    for key, (graph, scores) in cases.items():
        expected, _ = search(graph, scores, beam, lattice_beam, min_active, 7000, 1)
        assert lattices[key] == expected, key

    # In a chunk of one row every frame may be the last, so that none is narrowed.
    tokens = report_of(sh)["counts"]["tokens"]
    rows = [(key, row[None]) for key, (_, scores) in cases.items() for row in scores]
    sh.write("rows.ark", matrix_table(rows))
    sh(f"{command} --chunks ark:graphs.txt ark:rows.ark ark:chunked.ark")
    assert sh.read("chunked.ark") == sh.read("out.ark")
    assert tokens < report_of(sh)["counts"]["tokens"]


@pytest.mark.parametrize("steps", [20, 300])
def test_a_costly_arc_counts_if_many_epsilons_pay_it_back(sh, decode, steps):
    cheap = [(0, state, 1, 0, np.float32(0)) for state in (1, 2, 3)]
    loops = [(state, state, 1, 0, np.float32(0)) for state in (1, 2, 3)]
    chain = [(4 + step, 5 + step, 0, 0, np.float32(-1)) for step in range(steps)]
    ends = [(0, 4, 1, 7, np.float32(steps - 1)), (4 + steps, 1, 0, 0, np.float32(0))]
    sh.write("graph.txt", graph_text((cheap + loops + chain + ends, {1: 0})))
    sh.write("scores.ark", matrix_table([("utt", np.zeros((2, 1)))]))
    command = f"{decode} --beam=1 --lattice-beam=0 --min-active=2 graph.txt ark:scores.ark"
    assert sh(f"{command} | fsa-best-path ark:- ark,t:-").split() == ["utt", "7"]


def path_costs(lattice):
    """The least cost from each state to the end."""
    costs = [0] * len(lattice)
    for state in reversed(range(len(lattice))):
        final, arcs = lattice[state]
        costs[state] = min([sum(final)] + [g + a + costs[n] for _, _, g, a, n in arcs])
    return costs


def test_lattice_beam_0_gives_one_best_path(sh, decode):
    write_random_cases(sh, 9, 100)
    sh(f"{decode} --lattice-beam=0 ark:graphs.txt ark:scores.ark ark:best.ark")
    sh("fsa-decode --device=cpu ark:graphs.txt ark:scores.ark ark:all.ark")
    lattices = parse_lattices(sh.read("all.ark"))
    for key, path in parse_lattices(sh.read("best.ark")).items():
        assert [len(arcs) for _, arcs in path] == [1] * (len(path) - 1) + [0]
        assert path_costs(path)[0] == pytest.approx(path_costs(lattices[key])[0], abs=1e-3)


def test_threads_do_not_show(sh):
    write_large_case(sh)
    command = "fsa-decode --device=cpu --num-threads={} graph.fst ark:scores.ark | cksum"
    assert sh(command.format(1)) == sh(command.format(5))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--lattice-beam=0",
        "--batch-size=1 --max-active=300",
        "--beam=30 --max-active=100000 --lattice-beam=3",
        "--beam=2 --min-active=9000 --max-active=20000",
    ],
)
def test_the_gpu_gives_the_bytes_of_the_cpu(sh, gpu, options):
    """The wider searches outgrow shared memory and every buffer."""
    write_large_case(sh, states=60000, frames=(60, 3, 1200 if not options else 90, 0, 41))
    command = f"fsa-decode {options} --report=report.json --device={{}} graph.fst ark:scores.ark"
    assert sh(command.format("cpu") + " | cksum") == sh(command.format("cuda:0,0") + " | cksum")
    assert report_of(sh)["counts"]["utterances_on_gpu"] == 5


def test_wide_states_and_wide_rows(sh, decode):
    """One state fans out by 3,000 epsilons, and rows are too wide for shared memory."""
    rng = np.random.RandomState(1)
    words = range(1, 3001)
    arcs = [(0, word, 0, word, np.float32(rng.rand())) for word in words]
    graph = (arcs + [(word, 0, 12 * word, 0, np.float32(0)) for word in words], {0: np.float32(0)})
    scores = random_scores(rng, 3, 36000)
    sh.write("graph.txt", graph_text(graph))
    sh.write("scores.ark", matrix_table([("utt", scores)]))
    sh(f"{decode} --max-active=500 --lattice-beam=1 graph.txt ark:scores.ark ark:out.ark")
    assert parse_lattices(sh.read("out.ark"))["utt"] == search(graph, scores, 15, 1, 200, 500, 1)[0]


@pytest.mark.parametrize("is_sorted", [True, False])
def test_wide_states_with_few_labels_that_can_survive(sh, decode, is_sorted):
    """Labels repeat in a state, and some costs are negative."""
    rng = np.random.RandomState(2)
    arcs = [
        (state, rng.randint(12), label, rng.randint(3), np.float32(rng.uniform(-2, 4)))
        for state in range(12)
        for label in rng.randint(1, 201, rng.choice([3, 48, 150, 400]))
    ]
    arcs += [(state, state + 1, 0, 0, np.float32(1)) for state in range(0, 10, 3)]
    arcs.sort(key=lambda arc: (arc[0], arc[2] if is_sorted else 0))
    graph = (arcs, {0: np.float32(-1), 5: np.float32(2)})
    scores = rng.uniform(-90, -8, (6, 10, 200)).astype("f4")
    scores[rng.rand(*scores.shape) < 0.02] = -1
    cases = {f"utt{n}": (graph, rows) for n, rows in enumerate(scores)}
    write_cases(sh, cases)
    sh(f"{decode} --beam=6 --lattice-beam=5 --min-active=2 ark:graphs.txt ark:scores.ark ark:out")
    lattices = parse_lattices(sh.read("out"))
    for key, (_, rows) in cases.items():
        assert lattices[key] == search(graph, rows, 6, 5, 2, 7000, 1)[0], key


def in_chunks(entries, rng, longest):
    for key, scores in entries:
        yield key, scores[:0]
        at = 0
        while at < len(scores):
            length = rng.randint(1, longest + 1)
            yield key, scores[at : at + length]
            at += length


def test_chunks_give_the_offline_lattices_and_the_best_words_so_far(sh, decode):
    entries = write_large_case(sh)
    chunks = list(in_chunks(entries, np.random.RandomState(2), 40))
    sh.write("chunks.ark", matrix_table(chunks))
    sh(f"{decode} --chunks --write-partials=partials.txt graph.fst ark:chunks.ark ark:chunked.ark")
    sh("fsa-decode --device=cpu graph.fst ark:scores.ark ark:whole.ark")
    assert sh.read("chunked.ark") == sh.read("whole.ark")

    # Where no state is final, the best path of a beginning is its best partial path.
    beginnings = [
        (key, np.concatenate([m for k, m in chunks[: n + 1] if k == key]))
        for n, (key, _) in enumerate(chunks)
    ]
    sh.write("beginnings.ark", matrix_table(beginnings))
    sh("awk 'NF > 2' graph.txt | fsa-compile --keep-state-numbering - endless.fst")
    sh("fsa-decode --device=cpu --lattice-beam=0 endless.fst ark:beginnings.ark ark,t:paths.txt")
    paths = [block.splitlines() for block in sh.read("paths.txt").decode().strip().split("\n\n")]
    expected = [
        [path[0].strip()] + [f[3] for f in map(str.split, path[1:]) if len(f) > 3 and f[3] != "0"]
        for path in paths
    ]
    assert [line.split() for line in sh.read("partials.txt").decode().splitlines()] == expected


def test_a_partial_transcript_comes_before_the_next_chunk(sh, decode):
    sh.write("graph.txt", LOOP)
    sh.write("words.txt", "<eps> 0\nseven 7\n")
    sh.write("chunk.ark", matrix_table([("utt", np.array([[-9, 0]]))]))
    shown = sh(
        "mkfifo partials; exec 3<>partials; "
        "{ cat chunk.ark; read -r -t 60 line <&3 && echo $line > seen; cat chunk.ark; } | "
        f"{decode} --chunks --words=words.txt --write-partials=partials graph.txt ark:- "
        "ark:/dev/null; cat seen; head -n 1 <&3"
    )
    assert [line.split() for line in shown.splitlines()] == [
        ["utt", "seven"],
        ["utt"] + ["seven"] * 2,
    ]


@pytest.mark.parametrize(
    ("bad", "message"),
    [("[ 0 nan ]", "b: chunks.txt: frame 1, column 1"), ("[ 0 0\n 0 ]", "the row has 1 columns")],
)
def test_a_bad_chunk_fails_its_utterance_alone(sh, decode, bad, message):
    sh.write("graph.txt", LOOP)
    good = "[ 0 0 ]"
    chunks = [("a", good), ("x", bad), ("x", good), ("b", good), ("b", bad), ("b", good)]
    sh.write("chunks.txt", "".join(f"{key} {rows}\n" for key, rows in [*chunks, ("c", good)]))
    assert message in sh.fails(f"{decode} --chunks graph.txt ark:chunks.txt ark:out.ark")
    assert list(parse_lattices(sh.read("out.ark"))) == ["a", "c"]


def test_skipping_blanks_keeps_words_times_and_costs(sh, decode):
    rng = np.random.RandomState(4)
    columns = rng.choice([0, 1, 2, 2, 2, 2, 2], 300)
    scores = np.full((300, 3), -12.0) - rng.rand(300, 3)
    scores[np.arange(300), columns] = -1e-4 * rng.rand(300)
    repeats = [(a, b, b + 1, 0 if b in (a, 2) else b + 1) for a in (2, 0, 1) for b in range(3)]
    sh.write("graph.txt", "".join(f"{a} {b} {i} {o}\n" for a, b, i, o in repeats) + "0\n1\n2\n")
    sh.write("scores.ark", matrix_table([("utt", scores)]))
    sh.write("chunks.ark", matrix_table(in_chunks([("utt", scores)], rng, 5)))
    skipping = f"{decode} --lattice-beam=0 --skip-blank=0.99 --blank-column=2 --report=report.json"
    whole = sh("fsa-decode --device=cpu --lattice-beam=0 graph.txt ark:scores.ark ark,t:-")
    assert sh(f"{skipping} --chunks graph.txt ark:chunks.ark ark,t:-") == whole
    assert sh(f"{skipping} graph.txt ark:scores.ark ark,t:-") == whole
    assert report_of(sh)["counts"]["frames_skipped"] == sum(
        (columns[1:] == 2) & (columns[:-1] == 2)
    )


def test_a_label_map_chooses_the_columns(sh, decode):
    sh.write("graph.txt", "0 1 9 0\n1 2 4 0\n2\n")
    sh.write("map.txt", "\ufeff9 0\r\n\r\n4\t1\r\n30 7")
    sh.write("scores.txt", "utt [ -1 -2\n -3 -4 ]\n")
    sh(f"{decode} --label-map=map.txt graph.txt ark:scores.txt ark:out.ark")
    lattice = parse_lattices(sh.read("out.ark"))["utt"]
    assert [arcs for _, arcs in lattice] == [[(9, 0, 0, 1, 1)], [(4, 0, 0, 4, 2)], []]


def test_one_npy_file_gives_one_lattice(sh):
    sh.write("graph.txt", LOOP)
    np.save(sh.folder / "clip.npy", np.array([[-9, 0]], np.float16))
    assert sh("fsa-decode graph.txt clip.npy ark,t:-").split()[:5] == ["clip", "0", "1", "2", "7"]


def test_bad_scores_fail_their_entries_alone(sh, decode):
    sh.write("graph.txt", LOOP)
    sh.write("scores.txt", "a [ 0 0\n 0 nan ]\nb [ 0 0 ]\nc [ 0 ]\nd [ inf 0 ]\ne [ -inf -inf ]\n")
    error = sh.fails(f"{decode} --report=report.json graph.txt ark:scores.txt ark:out.ark")
    assert "a: scores.txt: frame 1, column 1: expected a log-probability, found NaN" in error
    assert "c: scores.txt: the scores have 1 columns, but the graph needs 2: its arc from" in error
    assert "needs 2: its arc from state 0 to 0" in error
    assert "d: scores.txt: frame 0, column 0" in error
    assert "e: no path in the graph can read all the frames" in error
    assert list(parse_lattices(sh.read("out.ark"))) == ["b", "e"]
    assert report_of(sh)["flagged"]["partial"] == ["e"]


@pytest.mark.parametrize(
    ("graph", "options", "status", "message"),
    [
        (
            "0 1 1 0\n1 2 0 0\n2 1 0 5 3\n2\n",
            "",
            1,
            "state 2 to 1 closes a cycle of input epsilons",
        ),
        ("0 0 0 0\n0\n", "", 1, "state 0 to 0 closes a cycle"),
        ("0 1 2000000000 0\n1\n", "", 1, "has the input label 2000000000"),
        ("0 1 1 0 -1e35\n1\n", "", 1, "costs -1e+35"),
        (LOOP, "--label-map=<(echo 1 0)", 1, "input label 2, for which the label map"),
        (LOOP, "--label-map=<(echo 1 0; echo 2)", 1, "line 2: expected a label and a column"),
        (LOOP, "--model=graph.txt", 1, "expected <TransitionModel>"),
        (LOOP, "--beam=-1", 2, "--beam cannot be negative"),
        (LOOP, "--skip-blank=99", 2, "--skip-blank is a probability"),
    ],
)
def test_refusals_write_nothing(sh, graph, options, status, message):
    sh.write("graph.txt", graph)
    sh.write("scores.txt", "utt [ 0 0 ]\n")
    assert message in sh.fails(f"fsa-decode {options} graph.txt ark:scores.txt ark:out.ark", status)
    assert not (sh.folder / "out.ark").exists()


@pytest.mark.parametrize("options", ["", "--determinize-lattice", "--chunks"])
def test_an_empty_graph_gives_empty_lattices(sh, options):
    again = "a [ 0 0 ]\n" * (options == "--chunks")
    sh.write("scores", f"a [ 0 0 ]\n{again}b [ 0 0 ]\n")
    sh.write("graphs", f"a\n\nb\n{LOOP}\n")
    command = f"fsa-decode {options} --report=report.json"
    result = sh.run(f"fsa-compile /dev/null | {command} - ark:scores ark,t:-")
    assert result.stdout == "a \n\nb \n\n" and "a: the graph is empty" in result.stderr
    assert report_of(sh)["flagged"]["no_path"] == ["a", "b"]
    assert sh(f"{command} ark:graphs ark:scores ark,t:-").startswith("a \n\nb \n0\t")


def test_little_memory_gives_an_error_or_the_same_lattices(sh, decode):
    write_large_case(sh)
    sh(f"{decode} graph.fst ark:scores.ark ark:all.ark")
    expected = parse_lattices(sh.read("all.ark"))
    outcomes = set()
    for limit in ("1M", "4M", "9M", "16M", "1G"):
        command = f"{decode} --max-memory={limit} graph.fst ark:scores.ark ark:out.ark 2>&1"
        log = sh(f": > out.ark; {command} || echo status $?")
        lattices = parse_lattices(sh.read("out.ark"))
        assert all(lattice == expected[key] for key, lattice in lattices.items())
        assert lattices == expected or ("--max-memory" in log and "status 1" in log)
        outcomes.add(lattices == expected)
    assert outcomes == {False, True}


def test_auto_leaves_a_scripts_pipes_unread_until_their_turn(sh):
    sh.write("graph.txt", LOOP)
    sh.write("one.ark", matrix_table([("k", np.array([[-3, -1], [-1, -3]], "f4"))]))
    sh.write("scores.scp", "a one.ark:2\nb fifo\nc echo >> runs; tail -c +3 one.ark |\n")
    command = "fsa-decode --allow-commands graph.txt scp:scores.scp ark:out.ark"
    sh(f"mkfifo fifo; tail -c +3 one.ark > fifo & timeout 60 {command}")
    lattices = parse_lattices(sh.read("out.ark"))
    assert lattices["a"] == lattices["b"] == lattices["c"]
    assert sh.read("runs") == b"\n"


@pytest.mark.parametrize("table", ["ark:scores.ark", "scp:scores.scp"])
@pytest.mark.parametrize(("lead", "device"), [(20, "cpu"), (1, "cuda")])
def test_auto_judges_the_work_by_the_scores(sh, gpu, table, lead, device):
    write_large_case(sh, states=10000)
    scores = np.full((100, 20), -lead, "f4")
    scores[np.arange(100), np.arange(100) % 20] = 0
    sh.write("made.ark", matrix_table((f"utt{n}", scores) for n in range(30)))
    sh("fsa-copy-scores ark:made.ark ark,scp:scores.ark,scores.scp")
    sh(f"fsa-decode --num-threads=1 --lattice-beam=0 --report=report.json graph.fst {table} ark:o")
    assert report_of(sh)["device"] == device
