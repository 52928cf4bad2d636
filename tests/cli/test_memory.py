"""The memory workload, and `peak`."""

import csv
import io
import re

import pytest

from results import row as made_up_row


def test_a_row_is_one_load_or_one_pass(rows):
    found = rows("memory", "--size=16K")
    for row in found:
        assert row["status"] == "ok" and row["cache"] == "warm"
        work = {"op=latency": 1, "op=bandwidth": 16384}[row["params"]]
        assert float(row["rate"]) * float(row["min_ns"]) <= work * 1.0001
        assert float(row["rate"]) * float(row["median_ns"]) == pytest.approx(work, rel=1e-4)
        assert f"op={row['flags']}" == row["params"] and bool(row["cycles"]) == (work == 1)
    assert {row["backend"] for row in found} >= {"cpu", "openmp"}


def test_a_footprint_is_rounded_down_or_refused(rows, refused):
    small, odd = rows("memory", "--op=bandwidth", "--backend=cpu", "--size=1000,50000")
    assert small["status"] == "skipped" and "from 16 KiB" in small["reason"]
    assert odd["status"] == "ok" and odd["elements"] == str(48 * 1024)
    assert "one number" in refused("run", "memory", "--size=4x4")


def test_a_sweep_ends_with_its_levels(gpubench):
    run = ["run", "memory", "--op=latency", "--backend=cpu", "--rounds=1", "--min-time=0", "--max-time=0.05"]
    assert "\nLevels of cpu:0, " in gpubench(*run, "--size=1K,1K+64,2K,4K,8K").stdout
    assert "run memory --shmoo" in gpubench(*run, "--size=16K,1M").stdout


def test_peak_writes_rows_that_the_gate_reads(gpubench, tmp_path):
    results = tmp_path / "peak.csv"
    table = gpubench("peak", "--backend=cpu", "--max-memory=24K", f"--csv={results}").stdout
    found = {row["variant"]: row for row in csv.DictReader(io.StringIO(results.read_text()))}
    fma = found["f32-fma"]
    assert float(fma["rate"]) * float(fma["median_ns"]) == pytest.approx(2**30, rel=1e-4)
    assert fma["workload"] == "peak" and fma["unit"] == "GFLOP/s" and "f32 FMA" in table
    assert "f32-fma" in gpubench("export", results, "--format=markdown").stdout


def test_stored_rows_give_the_levels_to_table_and_plot(gpubench, tmp_path):
    curve = {2**power: 1 if power <= 15 else 4 if power <= 20 else 80 for power in range(12, 29)}
    made = [made_up_row("chase", time, workload="memory", size=size, elements=size, flags="latency", unit="Gload/s",
                        device_kind="cpu", ceiling="") for size, time in curve.items()]
    with (tmp_path / "m.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, made[0])
        writer.writeheader()
        writer.writerows(made)
    levels = gpubench("table", tmp_path / "m.csv").stdout.partition("Levels of")[2].splitlines()[2:5]
    assert [line.split()[:2] for line in levels] == [["L1", "32"], ["L2", "1"], ["memory", "-"]]
    assert re.search(r"L1 +L2 +memory", gpubench("plot", tmp_path / "m.csv").stdout)
