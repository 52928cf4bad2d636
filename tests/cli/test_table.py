"""What run's table and the report say, and that a default run catches a faulty library."""

import csv
import io
import re

import pytest
from conftest import BRIEF
from results import row, write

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


def report(gpubench, tmp_path, *files):
    paths = [write(tmp_path / f"{number}.csv", rows) for number, rows in enumerate(files)]
    gpubench("report", *paths, f"--output={tmp_path}/r.html")
    parts = re.split(r"<h2 id=(\w+)>", (tmp_path / "r.html").read_text())
    return dict(zip(parts[1::2], parts[2::2]))


def test_the_report_keeps_warnings(gpubench, tmp_path):
    page = report(gpubench, tmp_path, [row("k0"), row(reason='throttled by "heat"')])
    assert all("throttled by &quot;heat&quot;" in page[section] for section in ("summary", "ladders", "warnings"))


def test_the_report_shows_one_time_for_a_repeated_case(gpubench, tmp_path):
    page = report(gpubench, tmp_path, [row("k0", 900e3), row("tuned", 258e3)], [row("tuned", 240e3)])
    assert "258 us" in page["summary"] and "258 us" in page["ladders"] and "240 us" not in "".join(page.values())


def test_a_step_back_is_no_base_for_a_gain(gpubench, tmp_path):
    times = {"stockham": 4e6, "roundtrip": 180e6, "tuned": 1e6}
    rungs = [row(name, time, workload="fft") for name, time in times.items()]
    assert re.findall(r"([\d.]+)x ±", report(gpubench, tmp_path, rungs)["ladders"]) == ["0.022", "4.00"]


@pytest.mark.parametrize("time, spread, look", [(1.002e6, 0, "tie"), (1.1e6, 0.1, "tie"), (1.1e6, 0.004, "win"),
                                                (0.9e6, 0.004, "loss")])
def test_a_lead_within_the_noise_is_a_tie(gpubench, tmp_path, time, spread, look):
    page = report(gpubench, tmp_path, [row(spread=spread), row("cub", time, spread, library="CUB")])
    assert f'class="n {look}">{time / 1e6:.2f}x ±' in page["summary"]


def test_the_verdict_compares_like_cache_states_and_knows_a_tie(gpubench, tmp_path):
    runs = [row(backend=backend, cache=cache, nanoseconds=time, pipeline="off") for backend, cache, time in
            [("cuda", "warm", 2e6), ("cpu", "warm", 2e6), ("cuda", "cold", 3e6), ("cpu", "cold", 6e6)]]
    warm, cold = re.findall(r"<p><strong>(.*)", report(gpubench, tmp_path, runs)["pipeline"])
    assert "warm cache" in warm and "ties with" in warm
    assert "cold cache" in cold and "is 2.00x ±" in cold


def test_the_flag_marks_the_tuned_variant_whatever_its_name(gpubench, tmp_path):
    rungs = [row("tuned", 900e3, workload="theirs", flags=""), row("best", 258e3, workload="theirs", flags="new tuned")]
    summary = report(gpubench, tmp_path, rungs)["summary"]
    assert "258 us" in summary and "900 us" not in summary


@pytest.mark.parametrize("cells, memory", [
    ({"flags": "streamed"}, "a streamed file"),
    ({"flags": "", "reason": "streamed from its file"}, "pinned memory"),
    ({"reason": "the input is streamed from its file, and reading it is timed"}, "a streamed file"),
    ({"params": "host-memory=pageable"}, "pageable memory"),
    ({"params": "pattern=pageable x-host-memory=pageable"}, "pinned memory"),
])
def test_the_verdict_names_where_the_input_was(gpubench, tmp_path, cells, memory):
    assert f"from {memory}," in report(gpubench, tmp_path, [row(pipeline="on", **cells)])["pipeline"]


def test_a_forced_configuration_is_compared_with_the_cpu(gpubench, tmp_path):
    runs = [row(pipeline="off", params="config=t256"), row(backend="cpu", nanoseconds=3e6, pipeline="off")]
    assert "is 3.00x ±" in report(gpubench, tmp_path, runs)["pipeline"]
