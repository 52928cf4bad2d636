"""Users' own rungs: --source, --define and `new`."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ["reduction", "wordcount", "search", "vector", "matmul", "sort", "fft"]
ADD = """#include <gpubench.h>
{before}
void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {{
    {first}
    for (size_t i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}}
"""


@pytest.fixture(name="write", autouse=True)
def fixture_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))

    def write(name, text=None, before="", first=""):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(ADD.format(before=before, first=first) if text is None else text)
        return f"--source={name}"

    return write


def mine(rows, *args, **options):
    return rows("vector", "--size=1000", "--backend=cpu", "--variant=mine", "--no-ceilings", "--max-time=0.01", *args,
                **options)


@pytest.mark.parametrize("extension, needed", [("c", "cpu"), ("cl", "opencl"), ("cu", "cuda")])
@pytest.mark.parametrize("name", WORKLOADS)
def test_every_starter_is_right(gpubench, backends, name, extension, needed):
    if needed not in backends:
        pytest.skip(f"no {needed} device")
    gpubench("new", name, f"mine.{extension}")
    done = gpubench("verify", name, f"--source=mine.{extension}", "--variant=mine", "--quick")
    assert f"on {needed}:0" in done.stdout and done.stderr == ""
    assert all("powers of two" in line or "no elements" in line for line in done.stdout.splitlines()
               if line.startswith("  skipped"))


def test_cuda_code_is_built_even_without_a_gpu(gpubench, backends):
    if "cuda" in backends or not (shutil.which("nvcc") or Path("/usr/local/cuda/bin/nvcc").exists()):
        pytest.skip("needs nvcc and no GPU")
    gpubench("new", "matmul", "mine.cu")
    assert gpubench("run", "matmul", "--source=mine.cu", status=3).stderr.startswith("gpubench: cuda is missing")
    Path("mine.cu").write_text("#include <gpubench.h>\n__global__ void k() { oops; }\n")
    assert "mine.cu(2): error" in gpubench("run", "matmul", "--source=mine.cu", status=2).stderr


def test_new_never_overwrites(gpubench, refused):
    Path("mine.c").write_text("kept")
    assert "never overwrites" in refused("new", "matmul", "mine.c") and Path("mine.c").read_text() == "kept"
    assert "valid: reduction" in refused("new", "heat", "h.c") and ".cu or .cl" in refused("new", "fft", "f.py")
    assert os.listdir() == ["mine.c"]


def test_the_ladder_runs_beside_it_and_places_it(gpubench, write):
    slow = write("mine.c", before="#include <unistd.h>", first="usleep(2000);")
    done = gpubench("run", "vector", slow, "--size=100", "--quick", "--max-time=0.03", "--no-ceilings")
    assert "on cpu:0" in done.stdout and "opencl" not in done.stdout and " plain " in done.stdout
    assert "\nmine at 100: slower than " in done.stdout


def test_names_say_which_types_and_operations_it_serves(rows, refused, write):
    source = write("mine.c", """#include <gpubench.h>
        static int64_t bias = 1;
        void prepare_i32(gpubench_context *context, size_t n) { context->state = &bias; bias = 0; }
        void solve_i32(gpubench_context *context, const int32_t *in, int64_t *sum, size_t n) {
            *sum = *(int64_t *)context->state;
            while (n--) *sum += in[n];
        }
        void solve_max_f64(gpubench_context *context, const double *in, double *most, size_t n) {
            for (*most = in[0]; n--;) *most = in[n] > *most ? in[n] : *most;
        }""")
    np.save("in.npy", np.array([3, 2**30, 2**30, -7], "int32"))
    found = rows("reduction", source, "--variant=mine", "--backend=cpu", "--input=in.npy", "--type=all", "--op=all",
                 "--no-ceilings", "--max-time=0.01")
    assert [(row["type"], row["answer"]) for row in found] == [("i32", f"sum={2**31 - 4}"), ("f64", f"max={2**30}")]
    assert "serves none of the selected cases" in refused("run", "reduction", source)


def test_defines_are_a_sweep_axis_in_chunks_too(gpubench, rows, write):
    source = write("mine.c", first="n -= DROP * SCALE;")
    found = mine(rows, source, "--define=DROP=0,1", "--define=SCALE=1", "--pipeline", "--chunk=1K", status=1)
    assert [(row["params"].partition(" chunk")[0], row["status"]) for row in found] == \
        [("DROP=0 SCALE=1", "ok")] * 2 + [("DROP=1 SCALE=1", "wrong")] * 2
    failed = gpubench("verify", "vector", source, "--variant=mine", "--define=DROP=1", "--define=SCALE=1", "--size=9",
                      status=1)
    assert "--source='mine.c'" in failed.stdout and "--define=DROP=1 --define=SCALE=1" in failed.stdout


def test_a_build_is_cached_until_a_header_changes(gpubench, rows, write):
    Path("counting-cc").write_text('#!/bin/sh\ncase "$*" in *" -c "*) echo >>builds;; esac\nexec cc "$@"\n')
    Path("counting-cc").chmod(0o755)
    source = write("a folder/mine.c", before='#include "my $limit#.h"', first="n -= DROP;")
    env = {"CC": "./counting-cc"}
    write("a folder/my $limit#.h", "#define DROP 0\n")
    first, again = (mine(rows, source, env=env)[0] for _ in range(2))
    builds = len(Path("builds").read_text())
    assert mine(rows, source, env=env) and len(Path("builds").read_text()) == builds
    write("a folder/my $limit#.h", "#define DROP 1\n")
    [changed] = mine(rows, source, env=env, status=1)
    assert first["source"] == again["source"] != changed["source"] and first["params"] == changed["params"]


@pytest.mark.parametrize("name, text, shown", [
    ("mine.c", ADD.format(before="", first="oops;"), "mine.c:4:5: error"),
    ("mine.c", ADD.format(before="", first="").replace("size_t n", "int n"), "conflicting types for"),
    ("mine.c", ADD.format(before="void absent(void);", first="absent();"), "undefined reference to `absent'"),
    ("mine.c", "int nothing;", "const float *a, const float *b, float *c, size_t n)"),
    ("mine.cl", "#ifdef GPUBENCH_HOST\n" + ADD.format(before="", first="") + '#else\n#include "k.h"\n#endif\n',
     "k.h:2:"),
], ids=["in C", "a wrong signature", "in linking", "no solve", "in a kernel's header"])
def test_a_compile_error_is_shown_once(gpubench, backends, write, name, text, shown):
    if name.endswith(".cl") and "opencl" not in backends:
        pytest.skip("no opencl device")
    write("k.h", "\n__kernel void k(void) { oops; }\n")
    done = gpubench("run", "vector", write(name, text), "--define=A=1,2", status=2)
    assert done.stderr.count(shown) == 1 and done.stdout == ""


@pytest.mark.parametrize("end", ["\r\n", "\r"], ids=["CRLF", "CR"])
def test_a_kernels_includes_and_line_numbers_hold_with_any_line_ends(gpubench, backends, end):
    if "opencl" not in backends:
        pytest.skip("no opencl device")
    text = "#ifdef GPUBENCH_HOST\n" + ADD.format(before="", first="") + '#else\n#include "k.h"\nslip;\n#endif\n'
    Path("mine.cl").write_bytes(text.replace("\n", end).encode())
    Path("k.h").write_bytes(f"#pragma once{end}{end}__kernel void k(void) {{ oops; }}{end}".encode())
    errors = gpubench("run", "vector", "--source=mine.cl", status=2).stderr
    assert "k.h:3:" in errors and f"mine.cl:{text.splitlines().index('slip;') + 1}:" in errors


def test_the_manuals_plain_opencl_example(gpubench, backends, write):
    if "opencl" not in backends:
        pytest.skip("no opencl device")
    example = (ROOT / "docs/own-kernels.md").read_text().partition("```c\n")[2].partition("```")[0]
    done = gpubench("verify", "vector", write("mine.cl", example), "--variant=mine", "--quick", "--pipeline")
    assert "on opencl:0" in done.stdout and "cuda" not in done.stdout and " 0 failed, 0 skipped" in done.stdout


def test_a_crash_costs_only_its_own_row(rows, write):
    source = write("mine.c", first="if (n == 7) *(volatile int *)8 = 0;")
    found = rows("vector", source, "--size=7,8", "--backend=cpu", "--variant=tuned,mine", "--no-ceilings",
                 "--max-time=0.01", status=3)
    assert [row["status"] for row in found] == ["ok", "error", "ok", "ok"] and "SIGSEGV" in found[1]["reason"]


def test_ab_does_not_write_over_a_source(refused, build, write):
    program = build / "gpubench"
    assert "input" in refused("ab", program, program, "--save-new=mine.c", "--", "vector", write("mine.c"))
    assert Path("mine.c").read_text().startswith("#include")


def test_ab_gates_two_versions_whatever_their_names(gpubench, refused, write):
    write("old one.c")
    write("wrong.c", first="n--;")
    write("broken.c", first="oops;")
    write("slow.c", before="#include <unistd.h>", first="usleep(1000);")
    options = ["--rounds=3", "--budget=0", "--", "vector", "--size=9", "--backend=cpu", "--max-time=0.01"]
    for name, verdict in ("wrong.c", "wrong"), ("slow.c", "slower"):
        done = gpubench("ab", "old one.c", name, *options, status=1)
        assert f"the worst is {verdict}: vector/source/cpu:0" in done.stderr
    assert gpubench("ab", "old one.c", "broken.c", *options, status=2).stderr.count("broken.c:4:5: error") == 1
    assert "input" in refused("ab", "old one.c", "slow.c", "--save-old=slow.c", *options)


def test_a_prebuilt_library(rows, refused, write):
    write("mine.c")
    write("bare.c", "void solve(void) {}")
    for name in ("mine", "bare"):
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", f"{name}.c", "-o", f"{name}.so"], check=True)
    assert [row["status"] for row in mine(rows, "--source=mine.so")] == ["ok"]
    assert "gpubench.h" in refused("run", "vector", "--source=bare.so")
    assert "already built" in refused("run", "vector", "--source=mine.so", "--define=A=1")


def test_scratch_lasts_and_too_much_is_a_skip(rows, write):
    source = write("mine.c", before="#include <stdlib.h>", first="""
        char *small = gpubench_scratch(context, 8), *large = gpubench_scratch(context, BYTES);
        if (small == large || (context->state && context->state != large)) abort();
        large[BYTES - 1] = 0;
        context->state = large;""")
    found = mine(rows, source, "--define=BYTES=100,100000000")
    assert [row["status"] for row in found] == ["ok", "skipped"] and "--max-memory" in found[1]["reason"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "windows-1252", "utf-16"])
def test_a_file_as_windows_saves_it(rows, refused, encoding):
    Path("mine.c").write_bytes(ADD.format(before="// café", first="").strip().replace("\n", "\r\n").encode(encoding))
    if encoding == "utf-16":
        assert "save it as UTF-8" in refused("run", "vector", "--source=mine.c")
    else:
        assert [row["status"] for row in mine(rows, "--source=mine.c")] == ["ok"]


def test_odd_paths_work_or_are_kept_from_nvccs_shell(rows, refused, write, tmp_path):
    odd = "é, 'a' \"b\" $c `d`"
    env = {"TMPDIR": str(tmp_path / odd), "GPUBENCH_CACHE": f"{odd}/cache"}
    assert [row["status"] for row in mine(rows, write(f"{odd}/mine.c"), env=env)] == ["ok"]
    assert "move or rename" in refused("run", "vector", write(f"{odd}/mine.cu"))
    assert "set TMPDIR" in refused("run", "vector", write("mine.cu"), env=env)


def test_ctrl_c_during_a_build_leaves_nothing(gpubench, write, tmp_path):
    Path("temporary").mkdir()
    write("compiler", """#!/bin/sh
        case "$*" in *--version) exit; esac
        touch "$TMPDIR/own" && kill -INT $PPID && sleep 600""")
    os.chmod("compiler", 0o755)
    done = gpubench("run", "vector", write("mine.c"), status=-signal.SIGINT, wrapper=["env", "--default-signal=INT"],
                    env={"CC": "./compiler", "TMPDIR": str(tmp_path / "temporary")})
    assert done.stderr == "" and not os.listdir("temporary")


@pytest.mark.parametrize("options, words", [
    (["heat", "--source=mine.c"], "heat takes no --source"),
    (["all", "--source=mine.c"], "one workload"),
    (["vector", "--source=absent.c"], "cannot read absent.c"),
    (["vector", "--source=mine.py"], "must end in"),
    (["vector", "--source=tuned.c"], "already has a rung named tuned"),
    (["vector", "--source=mine.c", "--source=other/mine.c"], "already has a rung named mine"),
    (["vector", "--source=mine.c", "--define=tile=1"], "starts with a capital"),
    (["vector", "--source=mine.c", "--define=A=1 -o x"], "a number or a word"),
    (["vector", "--source=mine.c", "--define=A=1", "--define=A=2"], "twice"),
    (["vector", "--define=A=1"], "needs --source"),
    (["vector", "--source=mine.c", "--csv=mine.c"], "input"),
])
def test_refusals(refused, write, options, words):
    for name in ("mine.c", "tuned.c", "other/mine.c"):
        write(name)
    assert words in refused("run", *options) and Path("mine.c").read_text().startswith("#include")
