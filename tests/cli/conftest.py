"""Fixtures that run the built program. GPUBENCH_BUILD names its build folder."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build")).resolve()
# One sample a case, and too little memory for the memory ceilings' probes.
BRIEF = ["--rounds=1", "--min-time=0", "--max-time=0.5", "--max-memory=15M"]
# These take about ten minutes on two cores, most of it in PoCL's compiler and in Oclgrind, so they run only if
# GPUBENCH_ALL_TESTS is set.
SLOWEST = re.compile("|".join([
    r"test_verify\[((fft|matmul|reduction|sort|heat|memory|search)-opencl|reduction-openmp)]",
    r"stray_access\[(matmul|reduction|heat|wordcount|nuclei)]",
    r"test_tuned_launches_these_kernels_without_a_race\[chirp|test_many_rows_end",
    r"test_drawn_shapes_match_numpy\[(?![01]])",
    r"test_transforms_match_numpy\[(?!\(2, 67, 30\)-complex64|\(64, 64\)-complex128)",
    r"test_the_filter_matches_numpy\[(?!\(2, 67, 30\)-5-float32|\(3, 256\)-20-float64)",
    r"test_awkward_data_passes_and_its_variance_is_stable\[.*float64|test_every_op_matches_numpy\[float64",
    r"test_ranks_give_one_devices_answers\[[14]|test_two_three_and_five_devices_verify\[(fft|matmul|sort)",
    r"test_crowded_keys_match_numpy\[(?!.*(u32|f64)).*150001",
    r"test_cuda_copy|test_(c|opencl)_copy(_at|\[(?!matmul-(shared|blocked)]))",
    r"and_the_pattern\[(large|not square|a key)|small_loss_is_caught\[(?!matmul)",
]))
# Where a sentence breaks depends on the figures in it, so only the tests of the width have lines wrapped.
os.environ["GPUBENCH_WIDTH"] = "10000"


def run_program(*args, status=0, env=None, stdin=None, program=BUILD / "gpubench", wrapper=()):
    data = stdin.encode() if isinstance(stdin, str) else stdin or b""
    done = subprocess.run([*wrapper, program, *map(str, args)], input=data, capture_output=True, check=False,
                          env={**os.environ, **(env or {})}, timeout=800)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, f"{args}\n{done.stdout}\n{done.stderr}"
    return done


def pytest_generate_tests(metafunc):
    if "workload" in metafunc.fixturenames:
        listed = run_program("list").stdout.splitlines()
        metafunc.parametrize("workload", [line.partition(":")[0] for line in listed if line[:1].isalpha()])


def pytest_collection_modifyitems(items):
    """Workers take runs of tests, so the slow ones are scattered."""
    if not os.environ.get("GPUBENCH_ALL_TESTS"):
        items[:] = [item for item in items if not SLOWEST.search(item.name)]
    items.sort(key=lambda item: zlib.crc32(item.nodeid.encode()))


@pytest.fixture(name="build")
def fixture_build():
    return BUILD


@pytest.fixture(name="sanitized")
def fixture_sanitized():
    """The program of the build that GPUBENCH_SANITIZED names, or else the plain one."""
    return Path(os.environ.get("GPUBENCH_SANITIZED", BUILD)) / "gpubench"


@pytest.fixture(name="gpubench")
def fixture_gpubench():
    return run_program


@pytest.fixture(name="devices", scope="session")
def fixture_devices():
    """The devices of each available backend, by its name."""
    listed = json.loads(run_program("devices", "--json").stdout)["backends"]
    return {backend["backend"]: backend["devices"] for backend in listed if backend["available"]}


@pytest.fixture(name="backends", scope="session")
def fixture_backends(devices):
    return list(devices)


@pytest.fixture(name="oclgrind")
def fixture_oclgrind(backends):
    """The simulator's command, with its race detector on."""
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    if not shutil.which("oclgrind"):
        pytest.skip("needs oclgrind")
    # Its optimiser emits LLVM intrinsics that its interpreter lacks.
    return ["oclgrind", "--data-races", "--uniform-writes", "--build-options", "-cl-opt-disable"]


@pytest.fixture(name="faulty_blas", scope="session")
def fixture_faulty_blas(tmp_path_factory):
    """A folder for LD_LIBRARY_PATH, whose OpenBLAS has the fault that $FAULT names."""
    folder = tmp_path_factory.mktemp("blas")
    source = ROOT / "tests/data/faulty_blas.c"
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", source, "-o", folder / "libopenblas.so.0"], check=True)
    return str(folder)


@pytest.fixture(name="rows")
def fixture_rows():
    """Runs briefly, and gives the rows."""

    def rows(*args, **options):
        given = {str(arg).partition("=")[0] for arg in args}
        brief = [option for option in BRIEF if option.partition("=")[0] not in given]
        return list(csv.DictReader(io.StringIO(run_program("run", *args, *brief, "--csv=-", **options).stdout)))

    return rows


@pytest.fixture(name="refused")
def fixture_refused():
    """Expects a failure with one line on stderr and nothing on stdout, and gives the line."""

    def refused(*args, status=2, **options):
        done = run_program(*args, status=status, **options)
        assert done.stdout == "" and done.stderr.startswith("gpubench: ") and done.stderr.count("\n") == 1
        return done.stderr

    return refused
