"""What run's table says, and that a default run catches a faulty library."""

import csv
import io
import re

import pytest
from conftest import BRIEF

WORDS = ["wordcount", "--variant=tuned", "--size=4096", "--no-ceilings", *BRIEF]


@pytest.mark.parametrize("fault, reason", [("none", None), ("lazy", "skips its work"), ("flaky", "wrong on a later"),
                                           ("scribble", "changed its input")])
def test_a_default_run_catches_a_faulty_library(gpubench, faulty_blas, fault, reason):
    done = gpubench("run", "matmul", "--backend=cpu", "--variant=tuned,openblas", "--size=48", "--csv=-",
                    "--no-ceilings", status=1 if reason else 0, env={"LD_LIBRARY_PATH": faulty_blas, "FAULT": fault})
    ours, theirs = csv.DictReader(io.StringIO(done.stdout))
    assert (ours["status"], theirs["status"]) == ("ok", "wrong" if reason else "ok")
    assert not reason or (reason in theirs["reason"] and theirs["median_ns"] == "")


def test_a_warm_case_has_the_ceiling_of_its_own_footprint(rows):
    """There is too little memory for the probes of main memory."""
    found = rows("reduction", "--backend=cpu", "--variant=tuned", "--size=2^12,2^16", "--cache=warm,cold")
    assert all(one["ceiling"] == "" for one in found if one["cache"] == "cold")
    warm = [one for one in found if one["cache"] == "warm"]
    assert len({one["ceiling"] for one in warm}) == 2
    assert all(float(one["of_peak"]) <= 1.05 if one["of_peak"] else "no ceiling" in one["reason"] for one in warm)


@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_the_heading_gives_the_cache_state(gpubench, cache):
    heading = gpubench("run", *WORDS, "--backend=cpu", f"--cache={cache}").stdout.splitlines()[0]
    assert heading.endswith(f", {cache} cache")


def test_each_cache_state_has_its_own_winner(gpubench):
    lines = gpubench("run", *WORDS, "--variant=plain", "--backend=cpu", "--cache=warm,cold").stdout.splitlines()
    assert "cache" not in lines[0]
    assert [set(re.findall("cold|warm", line)) for line in lines if line.startswith("Winner")] == [{"cold"}, {"warm"}]


def test_every_swept_setting_is_labelled(gpubench, backends):
    if "openmp" not in backends:
        pytest.skip("needs OpenMP")
    text = gpubench("run", *WORDS, "--backend=openmp", "--threads=1,2,4", "--pipeline").stdout
    assert "thread" not in text.splitlines()[0]
    assert re.findall(r"^4096 +tuned (threads=\d o\w+)", text.replace("2^12", "4096"), re.M) == [
        f"threads={count} {mode}" for count in (1, 2, 4) for mode in ("off", "on")]
    assert re.search(r"^Winner: (a tie \()?tuned threads=\d o", text, re.M)
    if "opencl" in backends:
        text = gpubench("run", *WORDS, "--backend=opencl", "--pipeline=off", "--host-memory=pinned,pageable").stdout
        assert "pipeline=off" in text and "tuned pinned" in text and "tuned pageable" in text


@pytest.mark.parametrize("limit", [{"OMP_THREAD_LIMIT": "1"}, {"OMP_MAX_ACTIVE_LEVELS": "0"}])
def test_a_row_gives_the_threads_that_ran(rows, backends, limit):
    if "openmp" not in backends:
        pytest.skip("needs OpenMP")
    for options in (["--threads=2"], ["--threads=1,2"], []):
        assert [one["threads"] for one in rows(*WORDS[:4], "--backend=openmp", *options, env=limit)] == ["1"]
