"""trend, on made-up histories. Their noise is seeded, so no test depends on chance."""

import json
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

from results import HOSTILE, row, write

ROOT = Path(__file__).parents[2]
NAME = "reduction/tuned/cuda:0/f32/1/cold"


def night(run, factor=1, cases=3, noise=0.01, **cells):
    """`factor` slows the first case."""
    draw = random.Random(f"{run} {cells}")
    day = {"date": f"{date(2026, 3, 1) + timedelta(run)}T03:00:00Z", "label": f"v{run}", "driver": "570"}
    return [row(nanoseconds=1e6 * draw.gauss(1, noise) * (1 if case else factor), size=case + 1, **day | cells)
            for case in range(cases)]


def history(folder, nights):
    return [write(folder / f"{index:03}.csv", rows) for index, rows in enumerate(nights)]


@pytest.fixture(name="trend")
def fixture_trend(gpubench, tmp_path):
    def trend(nights, *options, status=0):
        return json.loads(gpubench("trend", *history(tmp_path, nights), "--format=json", *options,
                                   status=status).stdout)

    return trend


def changes(found):
    return [[change["run"] for change in case["changes"]] for case in found["cases"]]


@pytest.mark.parametrize("factors, runs, status", [
    ([1] * 30, [], 0),
    ([1] * 17 + [1.05] * 13, [17], 0),
    ([1] * 29 + [1.1], [29], 1),
    ([1] * 27 + [1.1] * 3, [27], 1),
    ([1] * 26 + [1.1] * 4, [26], 0),
    ([1] * 29 + [0.8], [29], 0),
    ([1] * 27 + [1.3, 1.3, 1], [27, 29], 0),
    ([1] * 27 + [1.5, 1.5, 1.3], [27, 29], 1),
    ([1] * 10 + [0.7] * 10 + [0.9] * 10, [10, 20], 0),
    ([1] * 9 + [3] + [1] * 19 + [1.1], [29], 1),
    ([1, 1.2, 1, 1, 1.2, 1.2, 1, 1.2, 1, 1] * 3, [], 0),
    ([1, 3], [1], 1),
])
def test_steps_are_placed_and_recent_slowdowns_fail(trend, factors, runs, status):
    assert changes(trend([night(run, factor) for run, factor in enumerate(factors)], status=status)) == [runs, [], []]


@pytest.mark.parametrize("place", [0, 1, 14, 28])
def test_one_outlier_is_no_step(trend, place):
    found = trend([night(run, 1.4 if run == place else 1) for run in range(30)])
    assert changes(found) == [[]] * 3 and [outlier["run"] for outlier in found["cases"][0]["outliers"]] == [place]


def test_where_outliers_are_common_the_next_run_decides(trend):
    nights = [night(run, 1.3 if run in (5, 15, 29, 30) else 1) for run in range(31)]
    assert trend(nights[:30])["cases"][0]["verdict"] == "inconclusive"
    trend(nights[:30], "--strict", status=1)
    trend(nights, status=1)


def test_a_small_step_fails_the_run_that_proves_it(trend):
    def nights(count):
        return [night(run, (1.03 if run >= 20 else 1) * (1.015 if run % 2 else 0.985), 1, 0) for run in range(count)]

    assert changes(trend(nights(27))) == [[]]
    assert changes(trend(nights(28), status=1)) == [[21]]
    assert changes(trend(nights(29))) == [[19]]


def test_the_noise_is_the_case_s_own(trend):
    assert changes(trend([night(run, 1 + run % 3 / 20 + (run == 29) / 20, 1) for run in range(30)])) == [[]]
    quiet = [night(run, 1.015 if run == 29 else 1, noise=0.001) for run in range(30)]
    trend(quiet)
    trend(quiet, "--threshold=reduction=1", status=1)


@pytest.mark.parametrize("field", ["host", "device", "driver"])
def test_a_new_machine_is_shown_and_is_no_regression(gpubench, tmp_path, field):
    files = history(tmp_path, [*map(night, range(12)), night(12, 1.3, **{field: "newer"})])
    text = " ".join(gpubench("trend", *files).stdout.split())
    assert f"At v12 (2026-03-13), after v11 (2026-03-12), the {field} changed from" in text and "to 'newer'" in text
    assert f"inconclusive: {NAME}" in text
    gpubench("trend", *files, "--strict", status=1)


def test_a_host_that_is_new_every_run_excuses_nothing(trend):
    found = trend([night(run, 1.2 if run == 19 else 1, host=f"runner{run}") for run in range(20)], status=1)
    assert changes(found) == [[19], [], []] and not found["machine_changes"]


def test_hosts_that_take_turns_have_their_own_histories(trend):
    found = trend([night(run, factor * (1.1 if (run, host) == (14, "a") else 1), 1, host=host)
                   for run in range(15) for host, factor in [("a", 1), ("b", 2)]], status=1)
    assert found["runs"] == 15 and changes(found) == [[14], []] and found["cases"][0]["name"].endswith("host=a")


@pytest.mark.parametrize("cells, verdict", [({"status": "wrong"}, "wrong"), ({"status": "skipped"}, "missing"),
                                            (None, "missing")])
def test_a_case_that_stops_working_fails(trend, cells, verdict):
    nights = [night(run) for run in range(8)]
    nights[-1][:1] = [nights[-1][0] | cells] if cells else []
    assert trend(nights, status=1)["cases"][0]["verdict"] == verdict
    trend(nights, "--allow-missing=1", status=int(verdict == "wrong"))
    trend(nights + [night(8)[1:]], status=1)
    trend(nights + [night(run)[1:] for run in (8, 9, 10)])


def test_runs_are_found_however_the_rows_are_filed(gpubench, tmp_path, monkeypatch):
    monkeypatch.delenv("GPUBENCH_WIDTH")
    nights = [night(run, 1.2 if run >= 9 else 1, label="") for run in range(10)]
    rows = sum(nights, [])
    for files in (history(tmp_path, nights)[::-1], [write(tmp_path / "cat.csv", rows)],
                  [write(tmp_path / "sorted.csv", sorted(rows, key=lambda own: own["size"]))],
                  [write(tmp_path / f"case{index}.csv", [own]) for index, own in enumerate(rows)]):
        text = gpubench("trend", *files, status=1).stdout
        assert "10 runs of 3 cases" in text and "At 2026-03-10, after 2026-03-09:" in text
        assert max(map(len, text.splitlines())) <= 100
    assert "10 runs of 2 cases" in gpubench("trend", *files, "--where=size=2,3").stdout


def test_other_tools_files_have_a_trend(gpubench, tmp_path):
    for run in range(10):
        seconds = random.Random(run).gauss(1, 0.01) * (1.2 if run >= 8 else 1)
        (tmp_path / f"h{run}.json").write_text(json.dumps({"results": [{"command": "make", "times": [seconds]}]}))
        # Their names sort the other way round, and every other one is in a far time zone.
        stamp = f"2026-03-02T{run + 9:02}:00:00+09:00" if run % 2 else f"2026-03-02T{run:02}:00:00+00:00"
        (tmp_path / f"g{9 - run}.json").write_text(json.dumps({"context": {"date": stamp}, "benchmarks": [
            {"run_name": "BM_sort/8", "real_time": seconds, "time_unit": "ms"}]}))
    assert "At h8.json, after h7.json" in gpubench("trend", *sorted(tmp_path.glob("h*")), status=1).stdout
    assert "At 2026-03-02 08:00:00" in gpubench("trend", *sorted(tmp_path.glob("g*")), status=1).stdout


@pytest.mark.parametrize("name", HOSTILE)
def test_the_picture_marks_the_step_and_keeps_names_as_text(gpubench, tmp_path, name):
    files = history(tmp_path, [night(run, 1.5 if run >= 6 else 1, label=name if run == 6 else "") for run in range(12)])
    gpubench("trend", *files, f"--output={tmp_path}/t.svg")
    texts = [element.text for element in ElementTree.parse(tmp_path / "t.svg").iter() if element.tag.endswith("text")]
    assert NAME in texts and any(text.startswith("+") and text.endswith(f"% at {name}") for text in texts)


def test_too_little_is_not_called_a_pass(gpubench, refused, tmp_path):
    files = history(tmp_path, [night(0), night(1, 1.3)])
    assert gpubench("trend", *files).stdout.splitlines()[-1].startswith("too few runs to judge")
    gpubench("trend", write(tmp_path / "none.csv", night(0, status="skipped")), status=3)
    assert ".svg or .html" in refused("trend", *files, f"--output={tmp_path}/t.gif")
    assert "also an input" in refused("trend", *files, f"--output={files[0]}")


def test_the_script_that_measures_the_rates_works(build):
    done = subprocess.run([sys.executable, ROOT / "scripts/trend_rates.py", build / "gpubench", "--histories=3",
                           "--cases=12", "--files=10", "--step=20"], capture_output=True, text=True, check=True)
    assert "placed within one run: 3 of 3" in done.stdout and "with no step: 0 of 3" in done.stdout
