"""Workloads that a user's file describes, and the examples of them."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# Twice each number of a matrix. Tests add to the reference, the rung and the description.
TWICE = """#include <gpubench.h>
#include <math.h>
#define PARAMETERS gpubench_context *context, const float *in, float *out, size_t rows, size_t columns
static void reference(PARAMETERS) {{
    for (size_t i = 0; i < rows * columns; i++)
        out[i] = 2 * in[i];
    {reference}
}}
static void plain(PARAMETERS) {{
    for (size_t i = 0; i < rows * columns; i++)
        {rung};
}}
void describe(gpubench_workload *w) {{
    size_t rows = gpubench_size(w, "rows", 70, 70), columns = gpubench_size(w, "columns", 70, 70);
    gpubench_input(w, "in", GPUBENCH_F32, rows, columns);
    gpubench_output(w, "out", GPUBENCH_F32, rows, columns);
    gpubench_variant(w, plain, "a loop");
    {describe}
}}
"""
CPU = ["--backend=cpu", "--no-ceilings", "--max-time=0.01"]


@pytest.fixture(name="twice", autouse=True)
def fixture_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CFLAGS", "-O0")

    def twice(name="twice.c", reference="", rung="out[i] = in[i] + in[i]", describe=""):
        Path(name).write_text(TWICE.format(reference=reference, rung=rung, describe=describe))
        return name

    return twice


def need(backends, backend):
    if backend not in backends:
        pytest.skip(f"no {backend} device")


@pytest.mark.parametrize("extension, backend", [("c", "openmp"), ("cl", "opencl"), ("cu", "cuda")])
def test_the_starter_is_short_and_right(gpubench, backends, extension, backend):
    need(backends, backend)
    gpubench("new", f"stencil.{extension}")
    assert extension == "cl" or len(Path(f"stencil.{extension}").read_text().splitlines()) <= 40
    done = gpubench("verify", f"stencil.{extension}", "--quick", "--radius=0,2,64")
    assert re.search(rf"stencil on {backend}:0.*: \d\d+ passed, 0 failed, 0 skipped", done.stdout)


@pytest.mark.parametrize("name, size", [("scan", "1,8191,70001"), ("histogram", "1,15,70001"),
                                        ("transpose", "1x35,67x130")])
def test_the_examples_are_right(gpubench, backends, name, size):
    done = gpubench("verify", EXAMPLES / f"{name}.cl", f"--size={size}")
    assert all(f"{name} on {backend}:0" in done.stdout for backend in backends)
    assert done.stdout.endswith(" 0 failed, 0 skipped\n")


def test_look_back_goes_past_one_block_of_tiles(gpubench, backends):
    need(backends, "opencl")
    gpubench("verify", EXAMPLES / "scan.cl", "--size=30001", "--backend=opencl", "--variant=look_back,two_passes",
             "--define=THREADS=2", "--define=VECTORS=1", env={"POCL_MAX_PTHREAD_COUNT": "4"})


def test_the_examples_match_numpy_on_a_users_data(rows):
    random = np.random.default_rng(3)
    numbers, matrix = random.integers(0, 2**32, 999, np.uint32), random.random((5, 19), np.float32)
    np.save("numbers.npy", numbers)
    np.save("matrix.npy", matrix)
    Path("text").write_bytes(b"an example\n")
    for name, given, expected in [("scan", "numbers.npy", np.cumsum(numbers, dtype=np.uint32)),
                                  ("transpose", "matrix.npy", matrix.T),
                                  ("histogram", "text", np.bincount(list(b"an example\n"), minlength=256))]:
        rows(EXAMPLES / f"{name}.cl", f"--input={given}", "--output=out.npy", *CPU)
        assert np.array_equal(np.load("out.npy"), expected)


@pytest.mark.parametrize("counted, unit, amount", [("", "GB/s", 8 * 12), ("w->flops = rows * columns;", "GFLOP/s", 12),
                                                   ('w->items = rows; w->item_name = "rows";', "Grows/s", 3)])
def test_the_rate_counts_what_is_declared(rows, twice, counted, unit, amount):
    (row,) = rows(twice(describe=counted), "--size=3x4", *CPU)
    assert (row["workload"], row["variant"], row["size"], row["unit"]) == ("twice", "plain", "3x4", unit)
    assert float(row["rate"]) * float(row["median_ns"]) == pytest.approx(amount, rel=0.01)


def test_four_inputs_two_outputs_and_options_arrive_in_order(rows):
    Path("many.c").write_text("""#include <gpubench.h>
static void reference(gpubench_context *c, const uint8_t *a, const int64_t *b, const double *d, const uint32_t *at,
                      int64_t *out, double *picked, size_t n, size_t scale, size_t sign) {
    for (size_t i = 0; i < n; i++)
        out[i] = (int64_t)scale * (sign ? -1 : 1), picked[i] = d[at[i]] + a[i] + (b[i] & 1);
}
static void in_range(uint32_t *at, size_t n) { for (size_t i = 0; i < n; i++) at[i] %= n; }
static void ready(gpubench_context *c, size_t n, size_t scale) { if (scale == 9) gpubench_skip(c, "not nine"); }
void describe(gpubench_workload *w) {
    size_t n = gpubench_size(w, "n", 5, 5);
    gpubench_option(w, "scale", 3, 1, 9, "");
    gpubench_choice(w, "sign", "plus,minus", "");
    gpubench_input(w, "a", GPUBENCH_U8, n);
    gpubench_input(w, "b", GPUBENCH_I64, n);
    gpubench_input(w, "d", GPUBENCH_F64, n);
    gpubench_input(w, "at", GPUBENCH_U32, n);
    gpubench_make(w, in_range);
    gpubench_output(w, "out", GPUBENCH_I64, n);
    gpubench_output(w, "picked", GPUBENCH_F64, n);
    gpubench_variant(w, reference, "");
    gpubench_prepare(w, ready);
}""")
    found = rows("many.c", "--scale=3,7,9", "--sign=minus", *CPU)
    assert [(row["params"], row["answer"] or row["reason"]) for row in found] == [
        ("sign=minus", "last=-3"), ("scale=7 sign=minus", "last=-7"), ("scale=9 sign=minus", "not nine")]


@pytest.mark.parametrize("rung, said", [
    ("if (i % columns < 64) out[i] = 2 * in[i]", r"out\[0, 64\] is -?nan, expected .*only the last 6 columns"),
    ("out[i] = 2.001f * in[i]", r"errors reach 0.0005, and the tolerance is 1e-05"),
    ("out[i] = i == 77 ? INFINITY : 2 * in[i]", r"out\[1, 7\] is inf"),
])
def test_a_wrong_answer_is_described(gpubench, twice, rung, said):
    assert re.search(said, gpubench("verify", twice(rung=rung), "--size=70", "--backend=cpu", status=1).stdout)


def test_one_huge_element_does_not_hide_errors_in_the_others(gpubench, twice):
    twice(reference="out[0] = 1e30f;", rung="out[i] = i ? in[i] : 1e30f")
    gpubench("verify", "twice.c", "--size=9", "--backend=cpu", status=1)


def test_the_tolerance_is_the_users(gpubench, twice):
    rung = "out[i] = nextafterf(2 * in[i], 9)"
    gpubench("verify", twice(rung=rung), "--size=9", "--backend=cpu")
    gpubench("verify", twice(rung=rung, describe="w->tolerance = 0;"), "--size=9", "--backend=cpu", status=1)


@pytest.mark.parametrize("change, options, status, said", [
    ({"reference": "out[0] = NAN;", "rung": ""}, [], 3, "the reference gives NaN for element 0 of out"),
    ({"reference": "*(volatile int *)0 = 1;"}, [], 2, "the reference of twice.c, or a function that makes its input"),
    ({"reference": "for (;;);"}, ["--timeout=0.2"], 2, "at size 3x3, the reference of twice.c"),
    ({"describe": "w->flops = 9 / (rows - 3);"}, [], 2, "twice.c, in describe at size 3x3: it crashed"),
    ({"describe": "void exit(int); if (rows == 3) exit(0);"}, [], 2, "twice.c called exit(0) in describe"),
    ({"describe": 'if (rows < 9) gpubench_output(w, "o", GPUBENCH_U8, 1);'}, [], 2, "must declare the same"),
    ({"describe": 'gpubench_output(w, "o", GPUBENCH_U8, N);'}, ["--define=N=1,2"], 2, "not a --define"),
    ({"describe": 'gpubench_option(w, "csv", 1, 1, 2, "");'}, [], 2, "--csv is one of gpubench's own options"),
    ({"describe": 'gpubench_option(w, "r", 9, 1, 2, "");'}, [], 2, "--r needs a default, a least and a most"),
    ({"describe": 'gpubench_option(w, "r", 1, 1, 2, "");'}, ["--rr=2"], 2, "--rr; the workload's own are --r"),
    ({"describe": 'gpubench_variant(w, describe, "");'}, [], 2, "describe must take the same parameters as reference"),
    ({"describe": 'gpubench_require(w, rows % 2 == 0, "needs even rows");'}, [], 3, "needs even rows"),
    ({"describe": 'gpubench_library(w, "l", "lost.c", "");'}, [], 2, "cannot read lost.c"),
    ({}, ["--name=sort"], 2, "there is already a workload called sort"),
])
def test_a_mistake_in_the_file_is_named(gpubench, twice, change, options, status, said):
    done = gpubench("verify", twice(**change), "--size=3", "--backend=cpu", *options, status=status)
    assert said in done.stdout + done.stderr


def test_what_describe_prints_stays_out_of_the_results(gpubench, twice):
    done = gpubench("run", twice(describe='int puts(const char *); puts("here");'), "--size=3", "--backend=cpu",
                    "--max-time=0.01", "--no-ceilings", "--csv=-")
    assert "here" in done.stderr and "here" not in done.stdout and done.stdout.startswith("format,")


def test_a_rung_is_not_taken_for_a_workload(gpubench):
    gpubench("new", "vector", "mine.c")
    assert "give the file as --source" in gpubench("run", "mine.c", status=2).stderr


def test_a_library_and_a_source_join_the_ladder(gpubench, twice, sanitized):
    Path("lib").mkdir()
    peer = """#include <gpubench.h>
void solve(gpubench_context *context, const float *in, float *out, size_t rows, size_t columns) {
    for (size_t i = 0; i < rows * columns; i++)
        out[i] = in[i] * FACTOR;
}"""
    Path("mine.c").write_text(peer)
    Path("lib/peer.c").write_text(peer.replace("FACTOR", "2"))
    twice("lib/it's.c", describe='gpubench_library(w, "peer", "peer.c", "a library");')
    assert "cannot be called 'it's'" in gpubench("list", "lib/it's.c", status=2).stderr
    Path("lib/it's.c").rename("lib/twice.c")
    options = ["run", "lib/twice.c", "--source=mine.c", "--define=FACTOR=2", "--rounds=1", *CPU]
    assert re.search(r"mine FACTOR=2 at 70x70: .* as fast as peer", gpubench(*options, program=sanitized).stdout)
    cases = gpubench(*options, "--dry-run").stdout.splitlines()[:-1]
    assert len(cases) == 3
    assert all(gpubench("run", *shlex.split(case), "--dry-run").stdout.startswith(case + "\n1 case") for case in cases)
    assert "would overwrite" in gpubench(*options, "--output=lib/peer.c", status=2).stderr


def test_ab_gates_two_versions_of_a_workload(gpubench, twice):
    options = ["--rounds=2", "--budget=0", "--threshold=1000", "--", "--backend=cpu", "--min-time=0", "--max-time=0.01"]
    done = gpubench("ab", twice("old.c"), twice("new.c", rung="out[i] = in[i]"), *options, status=1)
    assert re.search(r"wrong +new/plain/cpu", done.stdout)
    assert "new/plain/cpu" in gpubench("ab", "old.c", twice("new.c"), *options).stdout


@pytest.mark.parametrize("ending", [[], ["--"]])
def test_ab_needs_no_arguments_for_two_workloads(gpubench, twice, ending):
    files = twice("old.c"), twice("new.c", rung="out[i] = in[i]")
    done = gpubench("ab", "--rounds=2", "--budget=0", *files, *ending, status=1)
    assert re.search(r"wrong +new/plain/cpu", done.stdout)


def test_a_second_source_that_serves_nothing_is_refused(gpubench):
    gpubench("new", "vector", "first.c")
    Path("second.c").write_text(Path("first.c").read_text().replace("solve(", "solve_multiply("))
    done = gpubench("run", "vector", "--source=first.c", "--source=second.c", "--dry-run", status=2)
    assert "second.c serves none of the selected cases" in done.stderr
