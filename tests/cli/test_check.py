"""The node check: measuring on this machine, and judging made-up fleets."""

import csv
import os
import shutil
import signal
import subprocess
import time

import pytest

from results import row, write
from test_split import MPI_ENV

LIVE = ["check", "--backend=cpu", "--duration=0.1", "--max-memory=32M"]
TESTS = ["answers", "memory", "read", "copy", "f32", "f64", "upload", "download", "load", "clock", "pcie", "ecc"]
NEWER_TESTS = ["sag", "units", "transfers"]  # `node` leaves them out, as the first release did
SKIPPED = {"status": "skipped", "reason": "out of memory", "rate": ""}


def node(host, cards=2, **changed):
    """Every rate is 90 of a specified 100. `changed` has cells for the last card's tests."""
    rows = [row("devices", workload="check", host=host, rate=cards, ceiling="", device_index="", samples="")]
    for card in range(cards):
        for test in TESTS:
            rows.append(row(test, workload="check", host=host, device_index=card, rate=100 if test == "pcie" else 90,
                            ceiling=100) | (changed.get(test, {}) if card == cards - 1 else {}))
    return rows


def stored(path):
    with open(path, newline="") as file:
        return {found["variant"]: found for found in csv.DictReader(file)}


def changed_rows(rows, **cells):
    return [found | cells for found in rows]


@pytest.fixture(name="healthy")
def fixture_healthy(tmp_path):
    return [write(tmp_path / f"{host}.csv", node(host)) for host in "ab"]


@pytest.mark.parametrize("changed, status, strict_status, words", [
    ({}, 0, 0, "pass: 6 devices on 3 nodes"),
    ({"read": {"rate": 75}}, 0, 1, "Nodes with warnings: c"),
    ({"read": {"rate": 40}}, 1, 1, "only 40% of the specified"),
    ({"pcie": {"rate": 50}}, 0, 1, "only 50% of the link's"),
    ({"answers": {"status": "wrong", "reason": "bad sum"}}, 1, 1, "wrong answer: bad sum"),
    ({"clock": {"reason": "slowed by its temperature"}}, 0, 1, "temperature"),
    ({"ecc": {"reason": "uncorrected errors since the driver loaded: 2"}}, 1, 1, "uncorrected"),
    ({"read": {"rate": ""}}, 1, 1, "has no rate"),
    *(({test: SKIPPED}, 1, 1, "out of memory; its siblings ran it") for test in ("answers", "f64", "upload", "ecc")),
])
def test_a_fleet_names_its_outliers(gpubench, tmp_path, changed, status, strict_status, words):
    files = [write(tmp_path / f"{host}.csv", node(host, **(changed if host == "c" else {}))) for host in "abc"]
    table = gpubench("check", *files, status=status).stdout
    assert words in table and ("c cuda:1" in table) == bool(changed) and "a cuda" not in table
    gpubench("check", *files, "--strict", status=strict_status)


def test_a_lost_card_and_a_baseline(gpubench, tmp_path):
    now = write(tmp_path / "now.csv", node("a", cards=1))
    assert "only 1 of the expected 2" in gpubench("check", now, "--expect-devices=2", status=1).stdout
    before = write(tmp_path / "before.csv", node("a", cards=1, copy={"rate": 150}))
    assert "only 60% of the baseline's" in gpubench("check", now, f"--baseline={before}", status=1).stdout


@pytest.mark.parametrize("rows, words", [
    (node("c")[:1], "0 of its 2 devices"),
    (node("c")[:13], "1 of its 2 devices"),
    (node("c")[:-1], "no row for ecc"),
    (node("c")[1:], "no devices row"),
    (node("c", cards=0), "no device"),
    (changed_rows(node("c", cards=0), status="error", reason="cuda: no device", backend="none"), "cuda: no device"),
    (changed_rows(node("c")[:1], device="Other") + changed_rows(node("c")[1:], device="Other", **SKIPPED), "not run"),
    (changed_rows(node("c"), verdict="unfinished"), "'unfinished'"),
    (changed_rows(node("c"), verdict="FAIL"), "'FAIL'"),
    ([row(host="c")], "from 'run'"),
], ids=["devices alone", "one card", "one row short", "no node", "zero cards", "no driver", "nothing ran",
        "unfinished", "failed", "run"])
def test_a_node_without_evidence_fails_alone_and_in_a_fleet(gpubench, tmp_path, healthy, rows, words):
    bad = write(tmp_path / "c.csv", rows)
    assert words in gpubench("check", bad, status=1).stdout
    table = gpubench("check", *healthy, bad, status=1).stdout
    assert words in table and "Nodes that fail: c\n" in table


def test_a_file_cut_anywhere_fails(gpubench, tmp_path, healthy):
    whole = write(tmp_path / "c.csv", node("c")).read_bytes()
    header = whole.index(b"\n") + 1
    cut = tmp_path / "cut.csv"
    for length, status in [(0, 2), (header, 2), (header + 20, 2), *((n, 1) for n in range(500, len(whole) - 9, 311))]:
        cut.write_bytes(whole[:length])
        gpubench("check", *healthy, cut, status=status)
    cut.write_bytes(whole + b"1,check,devices,cu")
    assert "middle of a row" in gpubench("check", cut, status=1).stdout


def test_a_skipped_test_fails_where_the_baseline_ran_it(gpubench, tmp_path, healthy):
    now = write(tmp_path / "now.csv", node("c", cards=1, read=SKIPPED, upload=SKIPPED))
    table = gpubench("check", now).stdout
    assert "warn  read" in table and "-     upload" in table
    assert gpubench("check", now, f"--baseline={healthy[0]}", status=1).stdout.count("the baseline ran it") == 2


def test_nodes_with_fewer_cards_fail_unless_they_expect_that(gpubench, tmp_path, healthy):
    fewer = [write(tmp_path / f"{host}.csv", node(host, cards=1)) for host in "cde"]
    assert "Nodes that fail: c d e\n" in gpubench("check", *healthy, *fewer, status=1).stdout
    assert "only 1 of the baseline's 2" in gpubench("check", fewer[0], f"--baseline={healthy[0]}", status=1).stdout
    swapped = write(tmp_path / "swapped.csv", changed_rows(node("a", cards=1), device="Integrated"))
    gpubench("check", swapped, f"--baseline={healthy[0]}", status=1)
    small = node("c", cards=1)
    small[0]["ceiling"] = 1
    gpubench("check", *healthy, write(tmp_path / "small.csv", small), "--strict")


def test_a_check_of_chosen_devices_is_whole(gpubench, tmp_path, healthy):
    rows = node("c")[:13]
    rows[0]["samples"] = 1
    gpubench("check", *healthy, write(tmp_path / "c.csv", rows), "--strict")


def test_a_node_is_not_its_own_sibling(gpubench, tmp_path):
    fast = write(tmp_path / "a.csv", node("a", cards=1, copy={"rate": 150}))
    slow = write(tmp_path / "b.csv", node("b", cards=1))
    table = gpubench("check", fast, slow, slow, slow, status=1).stdout
    assert "only 60% of its siblings'" in table and "several checks, all counted: b" in table
    cut = write(tmp_path / "cut.csv", node("b", cards=1)[:5])
    assert "cut short" in gpubench("check", slow, cut, status=1).stdout


def test_rows_from_run_pass_only_when_compared(gpubench, tmp_path):
    a, b, c = (write(tmp_path / f"{host}.csv", [row(nanoseconds=nanoseconds, host=host)])
               for host, nanoseconds in [("a", 1e6), ("b", 1e6), ("c", 2e6)])
    gpubench("check", a, b)
    gpubench("check", a, f"--baseline={b}")
    gpubench("check", a, a, status=1)
    assert "Nodes that fail: c\n" in gpubench("check", a, b, c, status=1).stdout


def test_a_baseline_must_be_whole_and_is_never_overwritten(refused, tmp_path, healthy):
    marker = write(tmp_path / "marker.csv", changed_rows(node("c")[:1], status="error", verdict="unfinished"))
    assert "unfinished" in refused("check", *healthy, f"--baseline={marker}")
    before = healthy[0].read_bytes()
    os.link(healthy[0], tmp_path / "link.csv")
    assert "overwrite" in refused(*LIVE, f"--baseline={healthy[0]}", f"--csv={tmp_path}/link.csv")
    refused("check", healthy[0], f"--csv={healthy[0]}")
    refused("check", "--backend=gpu", f"--csv={healthy[0]}")
    assert healthy[0].read_bytes() == before


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_file_is_unfinished_until_its_check_ends(gpubench, refused, build, healthy, ranks):
    if ranks and not ((build / "gpubench-mpi").exists() and shutil.which("mpirun")):
        pytest.skip("built without MPI")
    program = ["mpirun", "-n", str(ranks), build / "gpubench-mpi"] if ranks else [build / "gpubench"]
    path = healthy[0]
    with subprocess.Popen([*program, "check", "--backend=cpu", "--max-memory=8M", "--duration=1m", f"--csv={path}"],
                          env=os.environ | MPI_ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as check:
        try:
            while check.poll() is None and "timeline" not in path.read_text():
                time.sleep(0.01)
            refused(*LIVE, f"--csv={path}")
        finally:
            check.send_signal(signal.SIGTERM if ranks else signal.SIGKILL)
    assert {test: found["verdict"] for test, found in stored(path).items()} == {"devices": "unfinished", "timeline": ""}
    assert "was cut short" in gpubench("check", path, status=1).stdout
    gpubench("check", *healthy, status=1)


def test_this_machine_is_measured_and_can_be_judged_again(gpubench, tmp_path):
    table = gpubench(*LIVE, f"--csv={tmp_path}/new/folder/c.csv").stdout
    (tmp_path / "new/folder/c.csv").rename(tmp_path / "c.csv")
    assert "nothing to judge by" in table and "read back right" in table and "f64 are right" in table
    rows = stored(tmp_path / "c.csv")
    assert list(rows) == ["devices", *TESTS[:9], *NEWER_TESTS, *TESTS[9:], "timeline"]
    assert rows["devices"]["samples"] == "1"
    assert [rows[test]["verdict"] for test in ("answers", "read", "load", "units")] == ["pass", "", "", "pass"]
    assert gpubench("check", tmp_path / "c.csv").stdout.splitlines()[-2] == table.splitlines()[-2]

    rows["f32"]["rate"] = 1000 * float(rows["f32"]["rate"])
    baseline = write(tmp_path / "baseline.csv", list(rows.values()))
    gpubench(*LIVE, f"--baseline={baseline}", "--expect-devices=2", f"--csv={tmp_path}/c.csv", status=1)
    rows = stored(tmp_path / "c.csv")
    assert (rows["f32"]["status"], rows["f32"]["verdict"], rows["devices"]["verdict"]) == ("ok", "fail", "fail")
    table = gpubench("check", tmp_path / "c.csv", "--expect-devices=1", status=1).stdout
    assert "fail  f32" in table and "% of the baseline's" in table


def test_no_device_is_exit_3_unless_some_are_expected(gpubench, tmp_path, healthy):
    bare = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": "", "CUDA_VISIBLE_DEVICES": ""}
    assert "no device to check" in gpubench("check", status=3, env=bare).stderr
    gpubench("check", "--expect-devices=8", status=1, env=bare)
    gpubench("check", f"--baseline={healthy[0]}", f"--csv={healthy[1]}", status=1, env=bare)
    assert stored(healthy[1])["devices"]["verdict"] == "fail"


@pytest.mark.parametrize("flags, answer, status", [
    ("power-limited", "", 0), ("", "at its power limit", 1),
    (None, "70 C, at its power limit", 0), (None, "70 C", 1),
])
def test_a_clock_may_be_low_at_the_power_limit(gpubench, tmp_path, flags, answer, status):
    """Files from before the flags column say so in the answer."""
    rows = [found | {"answer": ""} | ({} if flags is None else {"flags": ""}) for found in node("a", cards=1)]
    clock, = (found for found in rows if found["variant"] == "clock")
    clock.update({"rate": 40, "answer": answer} | ({} if flags is None else {"flags": flags}))
    gpubench("check", write(tmp_path / "a.csv", rows), status=status)


@pytest.mark.parametrize("backend, faults", [("openmp", 9), ("opencl", 10)])
def test_the_self_test_catches_every_fault(gpubench, backends, backend, faults):
    if backend not in backends:
        pytest.skip(f"no {backend}")
    done = gpubench("check", "--self-test", f"--backend={backend}", "--device=0", "--max-memory=4M",
                    env={"OMP_NUM_THREADS": "2"})
    assert done.stdout.count("\n  caught ") == faults and done.stdout.count("\n  clean ") == 2
    assert "holds what was written to" in done.stdout and ("on thread" in done.stdout) == (backend == "openmp")


@pytest.mark.parametrize("words", [
    "--duration=1x", "--duration=h", "--duration=-1m", "--duration=nan", "--duration=31d", "--duration=1hh",
    "--format=xml", "--max-age=1h", "--expect-nodes=0", "--self-test --csv=c.csv", "--self-test c.csv",
])
def test_bad_options_are_refused_before_any_work(refused, words):
    assert words.split("=")[0].split()[0] in refused("check", *words.split())


def test_each_host_gets_its_link_and_its_timeline(build, tmp_path):
    if not ((build / "gpubench-mpi").exists() and shutil.which("mpirun")):
        pytest.skip("built without MPI")
    if not shutil.which("unshare") or subprocess.run(["unshare", "-u", "hostname", "a"], check=False).returncode:
        pytest.skip("cannot give a process its own host name")
    as_host = ["unshare", "-u", "sh", "-c", 'hostname "host${PMIX_RANK:-$PMI_RANK}" && exec "$@"', "sh"]
    # The two are each other's siblings, so the exit code depends on this machine's load.
    subprocess.run(["mpirun", "--timeout", "300", "-n", "2", *as_host, build / "gpubench-mpi", "check", "--backend=cpu",
                    "--max-memory=8M", "--duration=0.01", f"--csv={tmp_path}/c.csv"], env=os.environ | MPI_ENV,
                   check=False)
    with open(tmp_path / "c.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    links = [found for found in rows if found["variant"] == "network"]
    assert [(found["host"], found["status"], found["answer"]) for found in links] == [
        ("host0", "ok", "with rank 1, on host1"), ("host1", "ok", "with rank 0, on host0")]
    assert {found["host"] for found in rows if found["variant"] == "timeline"} == {"host0", "host1"}
    assert all(found["verdict"] != "unfinished" for found in rows)
