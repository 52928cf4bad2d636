"""`explain`, `run --profile` and `run --energy`."""

import csv
import io
import os
import threading
import time

import pytest

SMALL = ["reduction", "--backend=cpu", "--variant=plain", "--size=4096"]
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
