"""`explain`, `run --profile` and `run --energy`."""

import csv
import html
import io
import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest

SMALL = ["reduction", "--backend=cpu", "--variant=plain", "--size=4096"]
BRIEF = ["--rounds=1", "--min-time=0", "--max-time=0.5", "--no-ceilings"]
COUNTING = """#include <gpubench.h>
#include <stdio.h>
void solve(gpubench_context *context, const float *in, float *sum, size_t n) {
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += in[i];
    *sum = (float)total;
    fprintf(stderr, "called with %zu\\n", n);
}
"""


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(name="rapl")
def fixture_rapl(tmp_path):
    """A folder with one package, whose counter stands still, and that counter's file."""
    zone = tmp_path / "intel-rapl:0"
    zone.mkdir()
    for name, text in [("name", "package-0"), ("max_energy_range_uj", 2**60), ("energy_uj", 10**15)]:
        (zone / name).write_text(f"{text}\n")
    return {"GPUBENCH_POWERCAP": str(tmp_path)}, zone / "energy_uj"


def test_profile_makes_one_call_at_the_real_size(gpubench, refused, tmp_path):
    (tmp_path / "mine.c").write_text(COUNTING)
    done = gpubench("run", "reduction", f"--source={tmp_path}/mine.c", "--variant=mine", "--backend=cpu", "--size=2^21",
                    "--profile", "--csv=-", env={"GPUBENCH_CACHE": str(tmp_path / "cache")})
    [row] = read_rows(done.stdout)
    assert [line for line in done.stderr.splitlines() if "called" in line] == [f"called with {2**21}"]
    assert (row["status"], row["samples"], row["ceiling"]) == ("ok", "1", "") and "--profile" in row["reason"]
    assert "--energy needs more" in refused("run", *SMALL, "--profile", "--energy")


def test_energy_comes_from_the_packages_counter(gpubench, rapl, tmp_path):
    environment, counter = rapl
    stop, start = threading.Event(), time.monotonic()

    def draw_50_watts():
        with counter.open("r+b") as file:
            while not stop.wait(0.002):
                os.pwrite(file.fileno(), b"%d" % (10**15 + 50e6 * (time.monotonic() - start)), 0)

    writer = threading.Thread(target=draw_50_watts)
    writer.start()
    try:
        table = gpubench("run", *SMALL, "--energy", "--rounds=1", "--min-time=0.5", "--max-time=0.5", "--no-ceilings",
                         f"--csv={tmp_path}/r.csv", env=environment).stdout
    finally:
        stop.set()
        writer.join()
    [row] = read_rows((tmp_path / "r.csv").read_text())
    assert 10 < float(row["watts"]) < 250 and "GB/J" in table
    assert 0.2 < float(row["joules"]) / float(row["watts"]) * 1e9 / float(row["min_ns"]) < 500


def test_energy_that_cannot_be_read_is_empty_with_a_reason(rows, rapl, tmp_path):
    for environment, reason in [(rapl[0], "did not advance"), ({"GPUBENCH_POWERCAP": f"{tmp_path}/none"}, "no RAPL")]:
        [row] = rows(*SMALL, "--energy", "--no-ceilings", env=environment)
        assert (row["status"], row["joules"], row["watts"]) == ("ok", "", "") and reason in row["reason"]


def counters_of(row):
    return dict(pair.split("=") for pair in row["counters"].split())


def test_explain_counts_launches_and_compares_rungs(gpubench, backends, tmp_path):
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    text = gpubench("explain", "reduction", "--backend=opencl", "--variant=k2,k3", "--size=512", "--block=256", *BRIEF,
                    f"--csv={tmp_path}/r.csv").stdout
    k2, k3 = read_rows((tmp_path / "r.csv").read_text())
    assert [counters_of(k2)[key] for key in ("launches", "blocks", "block", "kernel")] == ["2", "2", "256", "reduce_k2"]
    assert (counters_of(k3)["launches"], counters_of(k3)["shared_bytes"]) == ("1", "1024")
    assert "as k2" in k3["explanation"] and "fast" not in k2["explanation"]
    assert "launches" in text.splitlines()[1] and "\nk3: " in text
    assert ("instructions" in counters_of(k3)) != ("no counters: " in k3["reason"])
    gpubench("report", tmp_path / "r.csv", f"--output={tmp_path}/r.html")
    assert k3["explanation"] in html.unescape((tmp_path / "r.html").read_text())


def test_explain_takes_a_users_file_and_survives_its_crash(gpubench, refused, tmp_path):
    (tmp_path / "mine.c").write_text(COUNTING.replace("fprintf", "if (n == 99) __builtin_trap(); if (!n) fprintf"))
    done = gpubench("explain", "reduction", f"--source={tmp_path}/mine.c", "--backend=cpu", "--size=99,4096", *BRIEF,
                    "--variant=plain,mine", status=3, env={"GPUBENCH_CACHE": str(tmp_path / "cache")})
    first, second = (line for line in done.stdout.splitlines() if line.startswith("mine: "))
    assert first.startswith("mine: error: ") and "imit" in second
    assert "no option --pipeline" in refused("explain", *SMALL, "--pipeline")


@pytest.fixture(name="mock_cupti", scope="module")
def fixture_mock_cupti(tmp_path_factory):
    """The environment in which CUPTI and the driver are tests/data/mock_cupti.cc."""
    toolkit, folder = Path("/usr/local/cuda"), tmp_path_factory.mktemp("cupti")
    header = next(toolkit.glob("**/cupti_range_profiler.h"), None)
    real = next(toolkit.glob("**/libcupti.so.*"), None)
    if not header or not real or not shutil.which("c++"):
        pytest.skip("needs CUPTI from CUDA 12.6 or later, and a C++ compiler")
    subprocess.run(["c++", "-w", "-shared", "-fPIC", f"-I{header.parent}", f"-I{toolkit}/include", "-o",
                    folder / "libcuda.so.1", Path(__file__).parents[1] / "data/mock_cupti.cc", "-ldl"], check=True)
    for name in ("libcupti.so", "libcupti.so.12", "libcupti.so.13"):
        (folder / name).symlink_to("libcuda.so.1")
    return {"LD_LIBRARY_PATH": str(folder), "REAL_CUPTI": str(real)}


def test_cupti_is_called_as_its_headers_say(gpubench, build, mock_cupti):
    program = build / "tests/count_on_mock"
    if not program.exists() and not os.environ.get("CI"):
        pytest.skip("not built")
    for chip in ["GH100", *(["TU104", "GA100", "GA102", "AD102"] if os.environ.get("GPUBENCH_ALL_TESTS") else [])]:
        launches, missing, *metrics = gpubench(program=program, env=mock_cupti | {"CHIP": chip}).stdout.splitlines()
        assert launches == "3 of reduce: 2000 x 256, shared 4096 + 512, local 16, 0.375 by registers"
        assert missing == "no__such_metric.sum nan" and len(metrics) > 20
        assert [line for line in metrics if line.split()[1] != str(line.index(" "))] == []
    done = gpubench(program=program, env=mock_cupti | {"CHIP": "GH100", "REFUSE": "1"})
    assert "NVreg_RestrictProfilingToAdminUsers=0" in done.stderr and done.stdout.count(" nan\n") == len(metrics) + 1
