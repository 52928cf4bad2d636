"""The command line: selection, the table, the results file and exit codes."""

import csv
import json
import signal
import socket
import subprocess
import time

import pytest

SMALL = ["reduction", "--backend=cpu", "--size=1000", "--rounds=1", "--min-time=0", "--max-memory=1M"]
COLUMNS = """format workload variant backend device device_index type size params threads block pipeline cache
    elements status reason median_ns min_ns q1_ns q3_ns samples rounds_ns setup_ns upload_ns compute_ns
    download_ns rate unit ceiling of_peak answer error device_kind device_id host driver library version
    date merge_ns exchange_ns chunks speedup efficiency shares bytes verdict config flags source
    elapsed_s clock_mhz celsius watts label cycles joules counters explanation""".split()


@pytest.mark.parametrize("command", ["devices", "peak", "list", "run", "verify", "plot", "report", "compare", "ab",
                                     "export", "check", "manual", "completion"])
def test_help_has_examples(gpubench, command):
    assert command in gpubench("--help").stdout
    assert f"Examples:\n  gpubench {command}" in gpubench(command, "--help").stdout


def test_version(gpubench):
    assert gpubench("--version").stdout.startswith("gpubench 0.")


def test_list_gives_ideas_and_options(gpubench):
    listed = gpubench("list", "reduction").stdout
    assert all(word in listed for word in ["k0", "k6", "sequential addressing", "--op=sum,min", "counts elements"])


def test_missing_backends_have_a_reason_and_do_not_stop_the_rest(gpubench, refused, rows, tmp_path):
    bare = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": "", "CUDA_VISIBLE_DEVICES": ""}
    found = json.loads(gpubench("devices", "--json", env=bare).stdout)["backends"]
    listed = {entry["backend"]: entry for entry in found}
    for backend in ("cuda", "opencl"):
        assert listed[backend]["devices"] == [] and ";" in listed[backend]["reason"]
        assert listed[backend]["reason"] in refused("run", "all", f"--backend={backend}", status=3, env=bare)
    assert {row["backend"] for row in rows("wordcount", "--size=99", env=bare)} <= {"cpu", "openmp"}
    assert "no device 7" in refused("run", "all", "--backend=cpu", "--device=7", status=3)


def test_devices_notices_nvidias_library_without_an_icd_file(gpubench, backends, tmp_path):
    if "opencl" not in backends or "cuda" in backends:
        pytest.skip("needs OpenCL, and no real NVIDIA driver")
    subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", tmp_path / "libnvidia-opencl.so.1"], check=True)
    assert "OCL_ICD_VENDORS" in gpubench("devices", env={"LD_LIBRARY_PATH": str(tmp_path)}).stdout
    assert "OCL_ICD_VENDORS" not in gpubench("devices").stdout


def test_peak_measures_each_ceiling(gpubench):
    table = gpubench("peak", "--backend=cpu", "--max-memory=40M").stdout
    assert all(name in table for name in ["memory read", "memory copy", "f32 FMA", "f64 FMA", "GB/s", "GFLOP/s"])


@pytest.mark.parametrize("arguments, cause", [
    ("", "no command"),
    ("frobnicate", "valid: devices"),
    ("run", "name a workload"),
    ("run redcution", "valid: reduction"),
    ("run reduction --sise=1", "no option --sise"),
    ("run reduction --size", "needs a value"),
    ("run reduction --size=abc", "not a size"),
    ("run reduction --size=2^70", "limit"),
    ("run reduction --size=4x4", "one number"),
    ("run reduction --size=1,,2", "empty item"),
    ("run reduction --size=1 --shmoo", "--shmoo"),
    ("run reduction --size=1 --input=x", "--input"),
    ("run reduction --shmoo=8:2", "MIN:MAX"),
    ("run reduction --shmoo=1:8:1", "FACTOR"),
    ("run reduction wordcount --size=1", "run them apart"),
    ("run reduction --backend=metal", "cpu, openmp, cuda, opencl"),
    ("run reduction --backend=cpu --variant=k3", "plain, tuned"),
    ("run reduction --backend=cpu --threads=2", "--threads applies to nothing"),
    ("run reduction --type=u64", "f32, i32, f64"),
    ("run reduction --op=median", "sum, min"),
    ("run wordcount --type=f32", "--type applies to nothing"),
    ("run reduction --block=48", "powers of two"),
    ("run reduction --threads=0", "from 1"),
    ("run reduction --cache=tepid", "cold, warm"),
    ("run reduction --rounds=0", "--rounds"),
    ("run reduction --max-time=nan", "seconds"),
    ("run reduction --min-time=2 --max-time=1", "at least --min-time"),
    ("run reduction --quick=yes", "takes no value"),
    ("run reduction --seed=1 --seed=2", "twice"),
    ("run wordcount --input=/nonexistent", "/nonexistent"),
    ("run reduction --csv=/nonexistent/r.csv", "/nonexistent"),
    ("run reduction --size=1,2 --output=/dev/null", "several problems"),
    ("devices extra", "only options"),
    ("plot", "name a results file"),
])
def test_bad_usage_is_one_line_with_the_cause(refused, arguments, cause):
    assert cause in refused(*arguments.split())


def test_cases_are_the_product_of_the_lists_where_they_apply(gpubench, backends):
    if not {"openmp", "opencl"} <= set(backends):
        pytest.skip("needs OpenMP and OpenCL")
    lines = gpubench("run", "reduction", "--backend", "openmp,opencl", "--kernel=3", "--variant=plain", "--dry-run",
                     "--threads=1,2", "--block=64", "--size=1K,2^10,5").stdout.splitlines()
    expected = [f"reduction --backend={backend} --device=0 --variant={variant} --type=f32 --size={size} {way}"
                for backend, variant, ways in [("openmp", "plain", ["--threads=1", "--threads=2"]),
                                               ("opencl", "k3", ["--block=64"])]
                for size in (1024, 5) for way in ways]
    assert lines[:-1] == expected and lines[-1].startswith("6 cases") and "at most 30.0 s" in lines[-1]


def test_a_row_is_whole_and_consistent(rows):
    [row] = rows("reduction", "--backend=cpu", "--variant=tuned", "--shmoo", "64K:64K", "--op=max", "--seed=5",
                 "--isa=portable", "--rounds=3", "--max-memory=32M")
    assert list(row) == COLUMNS
    assert (row["format"], row["size"], row["cache"], row["device_kind"]) == ("1", "65536", "warm", "cpu")
    assert row["params"].endswith("op=max seed=5") and row["threads"] == row["block"] == row["library"] == ""
    assert float(row["min_ns"]) <= float(row["q1_ns"]) <= float(row["median_ns"]) <= float(row["q3_ns"])
    assert len(row["rounds_ns"].split()) == 3 and int(row["samples"]) >= 3
    assert float(row["rate"]) == pytest.approx(4 * 65536 / float(row["median_ns"]), rel=1e-4)
    assert float(row["of_peak"]) == pytest.approx(float(row["rate"]) / float(row["ceiling"]), rel=1e-4)


def test_table_and_progress(gpubench):
    done = gpubench("run", *SMALL, "--progress")
    assert "reduction f32 on cpu:0" in done.stdout and done.stdout.splitlines()[-1].startswith("Winner: ")
    assert "\033" not in done.stdout and done.stderr.startswith("[0/2] reduction 1000 on cpu")
    assert gpubench("run", *SMALL).stderr == ""


def test_too_large_is_skipped_and_the_sweep_goes_on(rows):
    found = rows("reduction", "--backend=cpu", "--variant=tuned", "--size=2^22,100")
    assert [row["status"] for row in found] == ["skipped", "ok"]
    assert "--max-memory" in found[0]["reason"] and found[0]["median_ns"] == found[0]["rate"] == ""
    assert len(rows("reduction", "--backend=cpu", "--size=2^22,100", "--no-skips", status=3)) == 4
    assert rows("reduction", "--backend=cpu", "--size=2^44", "--max-memory=2^48", status=3)[0]["status"] == "skipped"


def test_too_slow_is_skipped_without_being_run(rows):
    [row] = rows("wordcount", "--backend=cpu", "--variant=plain", "--size=1G", "--max-time=0.001",
                 "--max-memory=2G", status=3)
    assert row["status"] == "skipped" and "--max-time" in row["reason"]


def test_existing_files_survive_a_run_that_fails_early(refused, tmp_path):
    kept, numbers = tmp_path / "kept.csv", tmp_path / "numbers.txt"
    kept.write_text("precious")
    numbers.write_text("1\nnan\n")
    refused("run", "reduction", f"--input={numbers}", f"--csv={kept}")
    refused("run", "reduction", f"--input={numbers}", f"--output={kept}")
    for option in ("--csv", "--output"):
        assert "overwrite" in refused("run", "wordcount", f"--input={kept}", f"{option}={tmp_path}/./kept.csv")
    assert kept.read_text() == "precious"


def test_host_name_in_the_path(gpubench, tmp_path):
    gpubench("run", *SMALL, f"--csv={tmp_path}/%h.csv")
    assert [path.name for path in tmp_path.iterdir()] == [f"{socket.gethostname()}.csv"]


def test_a_failed_write_is_an_error(gpubench):
    assert "No space" in gpubench("run", *SMALL, "--csv=/dev/full", status=3).stderr
    assert "stdout" in gpubench("run", *SMALL, status=3, wrapper=["sh", "-c", 'exec "$@" >/dev/full', "-"]).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_finished_rows_survive_a_signal(build, tmp_path, how):
    path = tmp_path / "r.csv"
    command = [build / "gpubench", "run", "reduction", "--backend=cpu", "--shmoo=1000:9000:1.001",
               "--max-memory=1M", f"--csv={path}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while process.poll() is None and not (path.exists() and path.read_text().count("\n") > 3):
            time.sleep(0.01)
        process.send_signal(how)
    assert process.returncode == -how
    with path.open(newline="") as file:
        found = list(csv.reader(file, strict=True))
    assert len(found) > 3 and all(len(row) == len(COLUMNS) for row in found)


@pytest.mark.parametrize("sizes, count", [("8", "1 case"), ("8,9", "2 cases")])
def test_a_dry_run_counts_its_cases(gpubench, sizes, count):
    text = gpubench("run", "vector", "--backend=cpu", "--variant=tuned", f"--size={sizes}", "--dry-run").stdout
    assert text.splitlines()[-1].startswith(f"{count}: from ")
