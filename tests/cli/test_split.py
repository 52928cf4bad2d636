"""One problem over several devices, and over MPI ranks."""

import csv
import io
import os
import re
import shutil

import numpy as np
import pytest

from conftest import BRIEF
from test_pipeline import DIVISIBLE

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
GROUPS = "opencl:0+opencl:1,opencl:0+cpu+opencl:0,cpu+opencl:1+openmp+opencl:0+cpu"
MPI_ENV = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
           "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1",
           "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe", **TWO_DEVICES}


@pytest.fixture(autouse=True)
def needs_opencl_and_openmp(backends):
    if not {"opencl", "openmp"} <= set(backends):
        pytest.skip("built without OpenCL or OpenMP")


@pytest.fixture(name="mpi")
def fixture_mpi(gpubench, build):
    if not ((build / "gpubench-mpi").exists() and shutil.which("mpirun")):
        assert not os.environ.get("CI"), "CI needs MPI"
        pytest.skip("built without MPI")

    def mpi(ranks, *args, status=0):
        return gpubench(*args, status=status, env=MPI_ENV, program=build / "gpubench-mpi",
                        wrapper=["mpirun", "--timeout", "300", "-n", str(ranks)])

    return mpi


def mpi_rows(mpi, ranks, *args):
    done = mpi(ranks, "run", *args, "--variant=tuned", "--rounds=1", "--min-time=0", "--max-time=0.5", "--csv=-")
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.mark.parametrize("name", DIVISIBLE)
def test_two_three_and_five_devices_verify(gpubench, name):
    narrowed = {"reduction": ["--type=i32"], "fft": ["--type=f32", "--op=highpass"], "sort": ["--type=f32"]}
    done = gpubench("verify", name, "--quick", "--variant=tuned", f"--split={GROUPS}", "--threads=1",
                    "--drive=single,threads", *narrowed.get(name, []), env=TWO_DEVICES)
    assert " 0 failed" in done.stdout.splitlines()[-1]


def test_integer_answers_equal_one_devices(rows):
    case = ["reduction", "--type=i32", "--variant=tuned", "--size=1,3,100003", "--no-ceilings"]
    alone = {row["size"]: row["answer"] for row in rows(*case, "--backend=cpu")}
    found = rows(*case, f"--split={GROUPS}", "--shares=measured,equal", env=TWO_DEVICES)
    assert len(found) == 18 and all(row["answer"] == alone[row["size"]] for row in found)
    for row in found:
        assert row["backend"] == "split" and sum(map(float, row["shares"].split())) == pytest.approx(1, abs=1e-3)
        assert ("shares=equal" in row["params"]) == (row["speedup"] == "") == (row["efficiency"] == "")


def test_a_problem_fits_across_devices_that_it_does_not_fit_on(rows):
    alone, both = rows("vector", "--variant=tuned", "--size=2^17", "--pipeline=off", "--max-memory=1M",
                       "--split=opencl:0,opencl:0+opencl:1", env=TWO_DEVICES)
    assert (alone["status"], both["status"]) == ("skipped", "ok")


def test_plots_give_speed_up_efficiency_and_shares(gpubench, tmp_path):
    gpubench("run", "wordcount", "--variant=tuned", "--size=2^12,2^14", "--split=cpu,cpu+cpu", "--rounds=1",
             "--no-ceilings", f"--csv={tmp_path}/r.csv")
    gpubench("plot", tmp_path / "r.csv", f"--output={tmp_path}/r.svg")
    assert all(word in (tmp_path / "r.svg").read_text() for word in ["speedup", "efficiency", "share"])


@pytest.mark.parametrize("arguments, status, cause", [
    ("--split=cpu+gpu", 2, "'gpu' is no device"),
    ("--split=cpu+", 2, "'' is no device"),
    ("--split=cpu+opencl:9", 3, "no device opencl:9"),
    ("--split=cpu+cpu --backend=cpu", 2, "drop --backend"),
])
def test_bad_device_groups(refused, arguments, status, cause):
    assert cause in refused("run", "wordcount", *arguments.split(), status=status)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_ranks_give_one_devices_answers(mpi, rows, ranks):
    # The largest is one that no rank holds all of.
    case = ["wordcount", "search", "--backend=cpu", "--size=0,2,1001,2^25+3"]
    alone = [row["answer"] for row in rows(*case, "--variant=tuned", "--max-memory=1G", "--no-ceilings")]
    found = mpi_rows(mpi, ranks, *case)
    assert [row["answer"] for row in found] == alone
    assert all(f"ranks={ranks}" in row["params"] and row["compute_ns"] and row["exchange_ns"] for row in found)


def test_every_workload_verifies_over_ranks(mpi):
    assert " 0 failed" in mpi(3, "verify", "--quick", "--backend=cpu", "--variant=tuned", "--isa=portable").stdout


def test_ranks_on_devices_with_a_pipeline_write_one_answer(mpi, tmp_path):
    keys = np.random.default_rng(3).integers(0, 1 << 32, 5001, dtype=np.uint32)
    np.save(tmp_path / "keys.npy", keys)
    mpi_rows(mpi, 2, "sort", "--backend=opencl", "--pipeline=on", "--chunk=4K", f"--input={tmp_path}/keys.npy",
             f"--output={tmp_path}/sorted.npy")
    assert np.array_equal(np.load(tmp_path / "sorted.npy"), np.sort(keys))


def test_a_failing_rank_ends_the_job_with_its_message(gpubench, mpi, build, tmp_path):
    # A shell gives each rank its own input, since Open MPI 5.0.7's mpirun can crash on any "A : B".
    (tmp_path / "here").write_text("a b")
    choose = 'if [ "$OMPI_COMM_WORLD_RANK" = 0 ]; then name=here; else name=absent; fi; exec "$@" --input="$0/$name"'
    done = gpubench("run", "wordcount", "--backend=cpu", status=2, env=MPI_ENV, program=build / "gpubench-mpi",
                    wrapper=["mpirun", "--timeout", "60", "-n", "2", "sh", "-c", choose, tmp_path])
    assert done.stderr.count("gpubench: ") == 1 and "rank 1 on" in done.stderr and "absent" in done.stderr


def test_check_gives_each_rank_a_device(mpi, tmp_path):
    done = mpi(3, "check", "--backend=cpu", "--duration=0.1", "--max-memory=8M", f"--csv={tmp_path}/c.csv")
    assert "1 device on 1 node" in done.stdout and (tmp_path / "c.csv").read_text().count(",answers,") == 1


@pytest.mark.parametrize("groups", ["cpu,cpu+cpu", "cpu+cpu,cpu"])
def test_runs_table_compares_a_group_with_its_devices_row(gpubench, tmp_path, groups):
    text = gpubench("run", "wordcount", "--variant=tuned", "--size=2^12", f"--split={groups}", "--shares=equal",
                    "--no-ceilings", *BRIEF, f"--csv={tmp_path}/r.csv").stdout
    with open(tmp_path / "r.csv", encoding="utf-8") as file:
        times = {len(row["shares"].split()): float(row["median_ns"]) for row in csv.DictReader(file)}
    speedup, efficiency = map(float, re.search(r"([\d.]+)x +(\d+)% +\d+% +\d+%", text).groups())
    assert speedup == pytest.approx(times[1] / times[2], abs=0.006)
    assert efficiency == pytest.approx(50 * times[1] / times[2], abs=0.6)
