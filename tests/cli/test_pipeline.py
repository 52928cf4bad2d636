"""End-to-end runs, from host memory to host memory, with and without the pipeline."""

import json

import numpy as np
import pytest

from test_wordcount import answer_for, mixture

DIVISIBLE = ["reduction", "wordcount", "fft", "sort", "matmul", "vector", "search", "heat", "nuclei"]


@pytest.fixture(name="device")
def fixture_device(backends):
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    return "--backend=opencl"


@pytest.mark.parametrize("name", DIVISIBLE)
def test_both_modes_verify(gpubench, name):
    done = gpubench("verify", name, "--quick", "--pipeline", "--variant=tuned", "--host-memory=pinned,pageable",
                    *(["--type=f32", "--dims=2"] if name == "fft" else []))
    assert " 0 failed" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize("name", ["fft", "sort", "matmul"])
def test_every_rung_and_library_takes_chunks_on_the_host(gpubench, name):
    assert " 0 failed" in gpubench("verify", name, "--quick", "--pipeline", "--backend=cpu").stdout.splitlines()[-1]


def test_words_across_chunks_are_counted_once(rows, tmp_path):
    text = mixture(5)[:701]
    (tmp_path / "text").write_bytes(text)
    found = rows("wordcount", "--input", tmp_path / "text", "--variant=tuned", "--pipeline", "--chunk=1,7,700,1M",
                 "--streams=1,30", "--order=depth,breadth", "--no-ceilings")
    assert {(row["status"], row["answer"]) for row in found} == {("ok", answer_for(text))}
    assert {row["chunks"] for row in found} == {"701", "101", "2", "1"}


@pytest.mark.parametrize("op", ["sum", "min", "max", "mean", "variance", "dot"])
def test_reductions_merge_with_a_last_chunk_of_one(rows, tmp_path, op):
    values = 1e6 + np.random.default_rng(1).standard_normal(3001)
    np.save(tmp_path / "x.npy", values)
    expected = {"sum": np.sum, "min": np.min, "max": np.max, "mean": np.mean, "variance": np.var,
                "dot": lambda x: x @ x}[op](values)
    for row in rows("reduction", f"--op={op}", "--input", tmp_path / "x.npy", "--variant=tuned", "--pipeline",
                    "--chunk=16000" if op == "dot" else "--chunk=8000", "--no-ceilings"):
        assert row["chunks"] == "4" and float(row["answer"].partition("=")[2]) == pytest.approx(expected, rel=1e-12)


def test_outputs_of_a_pipeline_match_numpy(rows, device, tmp_path):
    chance = np.random.default_rng(2)
    a, b = chance.standard_normal((37, 19)), chance.standard_normal((19, 23))
    keys = chance.integers(-9, 9, 1001).astype(np.int32)
    for name, array in {"a": a, "b": b, "keys": keys}.items():
        np.save(tmp_path / f"{name}.npy", array)

    def output(*args):
        rows(*args, device, "--variant=tuned", "--pipeline=on", "--chunk=1000", "--host-memory=pageable",
             "--no-ceilings", f"--output={tmp_path}/out.npy")
        return np.load(tmp_path / "out.npy")

    assert np.allclose(output("matmul", f"--input={tmp_path}/a.npy", f"--input={tmp_path}/b.npy"), a @ b)
    assert np.allclose(output("fft", "--dims=1", f"--input={tmp_path}/a.npy"), np.fft.fft(a))
    pairs = output("sort", "--op=pairs", f"--input={tmp_path}/keys.npy")
    assert np.array_equal(pairs[:, 1], np.argsort(keys, kind="stable"))


def test_rows_and_table_tell_the_stages(gpubench, rows, device):
    case = ["sort", "--variant=tuned", "--size=20000", "--pipeline", "--chunk=16K"]
    off, on = rows(*case, device)
    assert (off["pipeline"], on["pipeline"], on["params"]) == ("off", "on", "chunk=16384")
    assert all(float(on[f"{stage}_ns"]) > 0 for stage in ("upload", "compute", "download", "merge"))
    table = gpubench("run", *case, "--backend=cpu,opencl", "--rounds=1", "--max-memory=8M",
                     "--host-memory=pageable").stdout
    assert all(words in table for words in ["speed-up", "limit", "Staging through", "Verdict", "pageable memory"])


def test_a_problem_larger_than_memory_streams_through(rows, device):
    off, on = rows("vector", device, "--variant=tuned", "--size=2^20", "--pipeline", "--max-memory=1M")
    assert (off["status"], on["status"]) == ("skipped", "ok") and int(on["chunks"]) > 12


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_file_larger_than_memory_is_streamed(rows, backends, tmp_path, backend):
    if backend not in backends:
        pytest.skip("built without OpenCL")
    data = "naïve words\tand lines\n".encode() * 400001
    (tmp_path / "large").write_bytes(data)
    row, = rows("wordcount", f"--backend={backend}", "--variant=tuned", "--pipeline=on", f"--input={tmp_path}/large",
                "--max-memory=2M", "--max-time=5")
    assert row["answer"] == answer_for(data) and "streamed from its file" in row["reason"] and int(row["chunks"]) > 4
    assert row["flags"] == "tuned streamed"


def test_one_transform_does_not_divide(rows):
    off, on = rows("fft", "--backend=cpu", "--variant=tuned", "--size=32", "--pipeline")
    assert off["status"] == "ok" and on["status"] == "skipped" and "--batch" in on["reason"]


def test_the_trace_keeps_each_chunks_steps_in_order(rows, device, tmp_path):
    rows("vector", device, "--variant=tuned", "--size=2^16", "--pipeline=on", "--chunk=64K", "--no-ceilings",
         f"--trace={tmp_path}/t.json")
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    steps = {(event["args"]["chunk"], event["name"]): event for event in events if event["ph"] == "X"}
    assert len(steps) == 3 * 8
    for chunk in range(8):
        up, run, down = (steps[chunk, name] for name in ("upload", "compute", "download"))
        assert up["ts"] + up["dur"] <= run["ts"] + 1 and run["ts"] + run["dur"] <= down["ts"] + 1


def test_plots_show_the_stages_and_the_crossover(gpubench, device, tmp_path):
    gpubench("run", "wordcount", "--backend=cpu,opencl", "--variant=tuned", "--shmoo=1K:16K:4", "--pipeline",
             "--rounds=1", "--max-memory=8M", f"--csv={tmp_path}/r.csv")
    gpubench("plot", tmp_path / "r.csv", f"--output={tmp_path}/r.svg")
    picture = (tmp_path / "r.svg").read_text()
    assert all(words in picture for words in ["pipeline=off", "pipeline=on", "download", "best on the CPU"])


@pytest.mark.parametrize("arguments, cause", [
    ("--chunk=1M", "needs --pipeline"),
    ("--pipeline --drive=single", "needs --split"),
    ("--pipeline=maybe", "off, on"),
    ("--pipeline --chunk=0", "--chunk takes"),
    ("--pipeline --streams=31", "1 to 30"),
    ("--trace=t.json", "needs --pipeline"),
    ("--pipeline --trace=/nowhere/t.json", "no folder"),
])
def test_bad_usage(refused, arguments, cause):
    assert cause in refused("run", "wordcount", "--backend=cpu", *arguments.split())
