"""The plug-in with little shared memory and no pools or clusters, which any GPU can imitate."""

import json
import re
import subprocess

import numpy as np
import pytest
from conftest import BIN, ROOT
from devices import any_fsa, assert_same, sanitize, write_table
from reference_search import matrix_table, write_search
from reference_sums import backoff_graph


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    return tmp_path_factory.mktemp("small")


def link_small_plugin(folder):
    source = ROOT / "tests/clients/small_gpu.cu"
    kernels = [path.relative_to(ROOT) for path in (ROOT / "src/kernels").rglob("*.cu")]
    objects = [f"{BIN.parent}/build/{path}.o" for path in kernels]
    wrapped = [
        f"-Xlinker=--wrap={name}" for name in re.findall(r"__wrap_(\w+)", source.read_text())
    ]
    options = ["-shared", "-Xcompiler=-fPIC", "-cudart=static", "-Xlinker=--exclude-libs,ALL"]
    output = folder / "libweft-cuda.so"
    subprocess.run(["nvcc", *options, *wrapped, source, *objects, "-o", output], check=True)
    (folder / "libweft.so.0").write_bytes((BIN.parent / "lib/libweft.so.0").read_bytes())


@pytest.fixture(autouse=True)
def small_gpu(sh, gpu, libraries):
    if not (libraries / "libweft.so.0").exists():
        link_small_plugin(libraries)
    sh.env["LD_LIBRARY_PATH"] = f"{libraries}:{sh.env.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    assert f"calling init: {libraries}/libweft-cuda.so" in sh("LD_DEBUG=files weft --gpus 2>&1")


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("", 20),
        ("--max-active=300", 9000),
        ("--chunks", 20),
        ("--beam=30 --max-active=100000 --lattice-beam=3", 20),
    ],
)
def test_the_search(sh, options, columns):
    """Frames lie on both sides of the 7,600 slots that fit, and so do the rows' widths."""
    write_search(sh, 30000, [60, 3, 90, 1, 41], columns)
    command = f"fsa-decode {options} --report=report.json --device={{}} graph ark:scores | cksum"
    assert sh(command.format("cpu")) == sh(command.format("cuda:0,0"))
    report = json.loads(sh.read("report.json"))
    assert report["counts"]["utterances_on_gpu"] == 5
    assert report["peaks"].get("gpu_memory_bytes", 0) == 0


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_the_sanitizer_finds_nothing_in_the_search(sh, tool):
    """A frame too large for shared memory, pruning on the way, and the best path after a chunk."""
    write_search(sh, 20000, [6, 4, 3], keys="aaa")
    command = "fsa-decode --chunks --beam=40 --max-active=9000 --lattice-beam=5 graph ark:scores"
    sanitize(sh, tool, f"{command} ark:gpu")
    sh(f"WEFT_DEVICE=cpu {command} ark:- | cmp - gpu")


@pytest.mark.parametrize("program", ["fsa-compose", "fsa-connect", "fsa-arcsort"])
def test_graph_algorithms(sh, program):
    write_table(sh, "in", [any_fsa])
    assert_same(sh, program, "ark:in ark:in" if program == "fsa-compose" else "ark:in")


def test_forward_backward(sh):
    """The first graph's values fit in shared memory, and the last ones' do not."""
    rng = np.random.default_rng(9)
    graphs = [backoff_graph(rng, size, 6, 2) for size in (100, 1000, 2000, 3000, 9000)]
    sh.write("graphs", "".join(f"u{n} \n{graph.text()}\n" for n, graph in enumerate(graphs)))
    scores = np.log(rng.dirichlet(np.ones(6), (len(graphs), 12)))
    sh.write("scores", matrix_table((f"u{n}", rows) for n, rows in enumerate(scores)))
    for device in ("cpu", "cuda"):
        outputs = f"ark,t:{device}.totals ark:{device}.occupancies"
        sh(f"fsa-forward-backward --device={device} ark:graphs ark:scores {outputs}")
    sh("cmp cpu.totals cuda.totals && cmp cpu.occupancies cuda.occupancies")
