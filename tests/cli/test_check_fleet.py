"""What the node check tells other programs, and the faults that only a fleet or a reference shows."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from results import HOSTILE, row, write
from test_check import changed_rows, node

ROOT = Path(__file__).resolve().parents[2]


def dated(rows, hours_ago):
    return changed_rows(rows, date=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 3600 * hours_ago)))


@pytest.fixture(name="fleet")
def fixture_fleet(tmp_path):
    """Node c has a slow card."""
    return [write(tmp_path / f"{host}.csv", dated(node(host, **({"read": {"rate": 40}} if host == "c" else {})), 2))
            for host in "abc"]


def test_json_has_each_verdict(gpubench, fleet):
    found = json.loads(gpubench("check", *fleet, "--format=json", status=1).stdout)
    assert found["verdict"] == "fail"
    assert [(each["host"], each["verdict"]) for each in found["nodes"]] == [("a", "pass"), ("b", "pass"), ("c", "fail")]
    failed, = (test for test in found["nodes"][2]["devices"][1]["tests"] if test["verdict"] == "fail")
    assert (failed["test"], failed["rate"], failed["unit"]) == ("read", 40, "GB/s")
    found = json.loads(gpubench("check", *fleet[:2], "--format=json", "--expect-nodes=3", status=1).stdout)
    assert (found["verdict"], found["reason"]) == ("fail", "only 2 of the expected 3 nodes")


def test_prometheus_gets_each_series_once(gpubench, tmp_path, fleet):
    again = write(tmp_path / "again.csv", dated(node("c"), 1))
    odd = write(tmp_path / "odd.csv", [found for host in [*HOSTILE, "a\\b"] for found in node(host)[:-1]])
    text = gpubench("check", *fleet, again, odd, "--format=prometheus", status=1).stdout
    samples = [line.rpartition(" ")[::2] for line in text.splitlines() if not line.startswith("#")]
    values = dict(samples)
    assert len(values) == len(samples)
    assert all(re.fullmatch(r'\w+(\{(\w+="([^"\\]|\\["\\])*",?)+\})?', name) for name in values)
    assert (values["gpubench_check_verdict"], values["gpubench_check_nodes"]) == ("2", "8")
    assert [values[f'gpubench_check_node_verdict{{host="{host}"}}'] for host in ("a", "c", r"a\\b")] == ["0", "2", "2"]
    assert values['gpubench_check_test_rate{host="c",backend="cuda",device="1",model="Card",id="",test="read",'
                  'unit="GB/s"}'] == "40"
    if shutil.which("promtool"):
        subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)


def test_one_line_names_the_first_causes(gpubench, tmp_path, fleet):
    assert gpubench("check", fleet[0], "--format=line").stdout == "pass: 2 devices on 1 node\n"
    line = gpubench("check", *fleet, "--format=line", status=1).stdout
    assert line.startswith("fail: 6 devices on 3 nodes; c cuda:1 read: only 40% of the specified")
    broken = write(tmp_path / "d.csv", changed_rows(node("d"), status="error", reason="lost\n" * 100))
    line = gpubench("check", broken, "--format=line", status=1).stdout
    assert line.count("\n") == 1 and len(line) < 400 and line.endswith("; and 23 more\n")


def test_missing_nodes_and_stale_files_fail(gpubench, refused, tmp_path, fleet):
    good = fleet[:2]
    gpubench("check", *good, "--expect-nodes=2", "--max-age=3h", "--strict")
    assert "only 2 of the expected 3 nodes" in gpubench("check", *good, good[0], "--expect-nodes=3", status=1).stdout
    assert gpubench("check", *good, "--expect-nodes=1", "--format=line").stdout.startswith("warn: ")
    assert "--max-age is 1 h 30 min" in gpubench("check", *good, "--max-age=90m", status=1).stdout
    for rows, words in [(node("c"), "no date"), (dated(node("c"), -5), "ahead"), (dated(node("c"), 49), "2 d 1 h old")]:
        table = gpubench("check", *good, write(tmp_path / "c.csv", rows), "--max-age=1d", status=1).stdout
        assert words in table and "Nodes that fail: c\n" in table
    refused("check", *good, "--max-age=0")


@pytest.mark.parametrize("drivers, odd", [
    (["580.1, CUDA 13.0", "580.1, CUDA 12.8", "580.1"], None),
    (["99.1", "580.1", "99.1"], "b"),
    (["580.1", "99.1"], "b"),
])
def test_a_driver_unlike_its_siblings_warns(gpubench, tmp_path, drivers, odd):
    files = [write(tmp_path / f"{host}.csv", changed_rows(node(host), driver=driver))
             for host, driver in zip("abc", drivers)]
    files.append(write(tmp_path / "other.csv", changed_rows(node("other"), driver="1.0", device="Other")))
    table = gpubench("check", *files, "--strict", status=1 if odd else 0).stdout
    assert not odd or (f"Nodes with warnings: {odd}\n" in table and f"its driver is {drivers[1]}," in table)


@pytest.mark.parametrize("folder, model", [("h200", "NVIDIA H200"), ("h100", "NVIDIA H100 80GB HBM3")])
def test_a_lone_card_is_compared_with_the_one_that_was_measured(gpubench, tmp_path, folder, model):
    printed = (ROOT / "results" / folder / "check.txt").read_text()
    measured = {test: {"rate": float(rate), "ceiling": ""}
                for test, rate in re.findall(r"pass  (read|copy|f32|f64|load) +(\d+) ", printed)}
    rows = changed_rows(node("a", cards=1, **measured), device=model)
    table = gpubench("check", write(tmp_path / "a.csv", rows)).stdout
    assert len(measured) == table.count("of the reference") == 5
    assert all(f"100% of the reference {cells['rate']:.0f}" in table for cells in measured.values())
    measured["load"]["rate"] /= 2
    rows = changed_rows(node("a", cards=1, **measured), device=model)
    assert "only 50% of the reference" in gpubench("check", write(tmp_path / "a.csv", rows), status=1).stdout


def test_newer_tests_are_judged_beside_older_files(gpubench, tmp_path, fleet):
    def with_test(host, test, **cells):
        rows = node(host, cards=1)
        rows[0]["ceiling"] = 1
        return write(tmp_path / f"{host}.csv", [*rows, rows[1] | {"variant": test} | cells])

    gpubench("check", with_test("d", "sag", rate=97), f"--baseline={fleet[0]}")
    assert "only 60% of its earlier 100" in gpubench("check", fleet[0], with_test("d", "sag", rate=60), status=1).stdout
    links = [with_test(host, "network", rate=rate, ceiling="") for host, rate in zip("def", [10, 3, 10])]
    assert "Nodes that fail: e\n" in gpubench("check", fleet[0], *links, status=1).stdout


def test_an_integrated_gpu_is_not_the_expected_card(gpubench, tmp_path):
    rows = changed_rows(node("a", cards=1), flags="")
    rows[0]["flags"] = "integrated"
    path = write(tmp_path / "a.csv", rows)
    gpubench("check", path)
    assert "integrated" in gpubench("check", path, "--expect-devices=1", status=1).stdout


def points(host, card, count=20):
    return [row("timeline", workload="check", host=host, device_index=card, unit="GFLOP/s", rate=900 - i,
                elapsed_s=15 * i, clock_mhz=1500 - i, celsius=60 + i, watts=690,
                flags="hot" if i > 15 else "power-limited")
            for i in range(1, count + 1)]


def test_a_timeline_alone_is_no_check(refused, tmp_path, fleet):
    assert "did not end" in refused("check", *fleet, write(tmp_path / "t.csv", points("d", 0)))


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="no gnuplot")
def test_a_timeline_is_plotted(gpubench, refused, tmp_path):
    path = write(tmp_path / "t.csv", points(HOSTILE[2], 0) + changed_rows(points("b", 1), status="wrong"))
    gpubench("plot", path, f"--output={tmp_path}/t.svg")
    picture = (tmp_path / "t.svg").read_text()
    for words in [f"{HOSTILE[2]} cuda:0", "b cuda:1", "temperature, C", "power, W", "slowed by heat", "wrong result"]:
        assert words in picture
    bare = write(tmp_path / "bare.csv", changed_rows(points("a", 0, count=1), clock_mhz="", celsius="", watts=""))
    text = gpubench("plot", bare).stdout
    assert "GFLOP/s" in text and "MHz" not in text
    many = write(tmp_path / "many.csv", [found for card in range(17) for found in points("a", card, count=1)])
    assert "--where" in refused("plot", many)
