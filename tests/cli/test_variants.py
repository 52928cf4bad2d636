"""Every variant of every workload at awkward sizes: natively, under sanitizers, and under Oclgrind."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import skips

SANITIZED = Path(os.environ.get("GPUBENCH_SANITIZED", "/nonexistent"))
OPTIMISED = {"POCL_EXTRA_BUILD_FLAGS": ""}
# PoCL and Oclgrind are too slow for every type.
FEWER_TYPES = {"fft": ["--type=f32"], "matmul": ["--type=f32"], "reduction": ["--type=f32"], "sort": ["--type=u32"]}
needs_sanitized = pytest.mark.skipif(not SANITIZED.exists(), reason="GPUBENCH_SANITIZED names no build")


@pytest.fixture(name="passed")
def fixture_passed(gpubench, workload):
    """Gives how many cases of a `verify` passed, once its skips are found to be allowed ones."""

    def passed(done):
        skips.assert_allowed(workload, gpubench("list", workload).stdout, done.stdout)
        return int(re.fullmatch(r"(\d+) passed, 0 failed, \d+ skipped", done.stdout.splitlines()[-1])[1])

    return passed


@pytest.mark.parametrize("backend", ["cpu", "openmp", "cuda", "opencl"])
def test_verify(gpubench, passed, backends, workload, backend):
    if backend not in backends:
        assert backend == "cuda" or not os.environ.get("CI"), f"CI needs {backend}"
        pytest.skip(f"no {backend} device")
    verify = ["verify", workload, f"--backend={backend}", "--max-memory=1G"]
    if backend == "opencl":
        verify += FEWER_TYPES.get(workload, [])
    # For these, PoCL's optimiser takes longer than it saves.
    assert passed(gpubench(*verify, env={} if workload in ("fft", "heat", "nuclei") else OPTIMISED)) > 3


def test_verify_counts_every_skip(gpubench):
    """Each of these sizes needs its own amount of memory, and so has its own reason."""
    sizes = ",".join(f"{mebibytes}M" for mebibytes in range(2, 17))
    verify = ["verify", "wordcount", "--backend=cpu", "--variant=tuned", "--isa=portable", "--max-memory=1M"]
    each = len(gpubench(*verify, "--size=9", "--dry-run").stdout.splitlines())
    lines = gpubench(*verify, f"--size=9,{sizes}").stdout.splitlines()
    assert all(line.endswith(f"(--max-memory) [{each} of tuned]") for line in lines[1:13])
    assert lines[13:] == [f"  and {3 * each} for other reasons", f"{each} passed, 0 failed, {15 * each} skipped"]


def test_verify_covers_each_instruction_set_and_block_size(gpubench, backends):
    cases = gpubench("verify", "reduction", "--dry-run").stdout
    assert "--isa=portable" in cases and f"--size={2**32 + 1025}" in cases
    assert "opencl" not in backends or all(f"--block={2**power}" in cases for power in range(5, 11))


def test_oclgrind_finds_no_race_or_stray_access(gpubench, passed, oclgrind, workload, tmp_path):
    log = tmp_path / "oclgrind.log"
    simulator = [*oclgrind, "--check-api", "--log", log]
    # The cases that these leave out would take the interpreter minutes.
    smaller = {"reduction": ["--size=0,1,33,513,4097"], "matmul": ["--block=64"], "heat": ["--size=2"],
               "fft": ["--dims=2", "--op=inverse,highpass", "--size=16x8"]}
    done = gpubench("verify", workload, "--quick", *smaller.get(workload, []), *FEWER_TYPES.get(workload, []),
                    "--no-guards", "--backend=opencl", wrapper=simulator)
    assert "Oclgrind" in done.stdout and passed(done) > 3
    assert log.read_text() == ""


@needs_sanitized
def test_sanitizers_find_nothing_in_verify(gpubench, passed, workload):
    # PoCL's compiler is slow under ASan, and these need it for each type, and the FFT for each length.
    fewer = {"fft": ["--type=f32", "--dims=2"], "reduction": ["--type=f32"], "matmul": ["--type=f32"]}
    parts = [["--backend=cpu,openmp"], ["--backend=opencl", *fewer[workload]]] if workload in fewer else [[]]
    for part in parts:
        assert passed(gpubench("verify", workload, "--quick", "--no-guards", *part, program=SANITIZED / "gpubench")) > 3


@needs_sanitized
def test_sanitizers_find_nothing_in_run_and_plot(gpubench, tmp_path):
    program, results = SANITIZED / "gpubench", tmp_path / "r.csv"
    done = gpubench("run", "wordcount", "--shmoo=2^10:2^23:8192", "--rounds=2", "--max-time=0.05", "--progress",
                    "--cache=cold,warm", "--max-memory=30M", f"--csv={results}", program=program)
    assert "Winner" in done.stdout
    assert "tuned" in gpubench("plot", results, program=program).stdout


@pytest.mark.parametrize("source", sorted(Path(__file__).parents[1].glob("unit/test_*.c")), ids=lambda p: p.stem)
def test_unit(build, source):
    """The C unit tests, from the sanitized build where there is one."""
    # test_kernels needs CUDA. The others compile many kernels, and PoCL's compiler is far slower under ASan.
    compiles = source.stem in ("test_burn", "test_kernels", "test_limits", "test_gpu_configs", "test_tune_faults")
    # These do long sums, which take a minute without the optimiser. `verify` takes their code through ASan.
    sums = source.stem in ("test_heat", "test_matmul", "test_reduction")
    is_plain = compiles or sums or not SANITIZED.exists()
    program = (build if is_plain else SANITIZED) / "tests" / source.stem
    if not program.exists() and not os.environ.get("CI"):
        pytest.skip("not built")
    done = subprocess.run([program], capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]


@needs_sanitized
def test_the_fuzzers_seeds_and_findings_are_harmless(tmp_path):
    inputs = sorted(Path(__file__).resolve().parents[1].glob("fuzz/inputs/*"))
    done = subprocess.run([SANITIZED / "tests/fuzz_replay", *inputs], cwd=tmp_path, capture_output=True, check=False)
    assert len(inputs) > 5 and done.returncode == 0, done.stderr[-4000:]


@needs_sanitized
def test_sanitizers_find_nothing_in_end_to_end_runs(gpubench, tmp_path):
    done = gpubench("run", "wordcount", "search", "--size=9000", "--variant=tuned", "--split=opencl+openmp",
                    "--pipeline", "--host-memory=pinned,pageable", "--chunk=1K", "--rounds=1", "--max-time=0.05",
                    f"--trace={tmp_path}/t.json", program=SANITIZED / "gpubench")
    assert "efficiency" in done.stdout
