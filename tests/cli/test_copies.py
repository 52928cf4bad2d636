"""`new --from`: copies of the teaching rungs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
# Sizes that take several passes, and leave a part of a block.
PROBLEMS = {
    "reduction": "--size=70001 --type=f32 --op=sum --data=uniform",
    "wordcount": "--size=30001 --data=text",
    "search": "--size=30001 --pattern=abab --data=dense --first=0",
    "vector": "--size=1001 --type=f32 --op=add",
    "matmul": "--size=70x33x45 --type=f32 --data=uniform",
    "sort": "--size=4500 --type=u32 --op=keys --dist=uniform",
    "fft": "--size=8192x2 --type=f32 --op=forward --dims=2 --batch=1",
}


def copies(*suffixes):
    """Workloads and rungs, from the templates' first lines."""
    return [(path.stem, rung) for path in sorted((ROOT / "bench/user/copies").iterdir()) if path.suffix in suffixes
            for rung in path.read_text().partition("\n")[0].split()[1:]]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(name="launch_logger", scope="module")
def fixture_launch_logger(tmp_path_factory):
    library = tmp_path_factory.mktemp("logger") / "log.so"
    subprocess.run(["cc", "-shared", "-fPIC", ROOT / "tests/data/log_launches.c", "-o", library, "-ldl"], check=True)
    return str(library)


def verify_as_it_says(gpubench, file):
    command = next(line for line in Path(file).read_text().splitlines() if "gpubench verify" in line).split()[2:]
    done = gpubench(*command, "--variant=mine", "--quick")
    assert done.stderr == "" and "\n0 passed" not in done.stdout
    assert all("powers of two" in line or "no elements" in line for line in done.stdout.splitlines()
               if line.startswith("  skipped"))


@pytest.mark.parametrize("name, rung", copies(".cpu"))
def test_c_copy(gpubench, name, rung):
    gpubench("new", name, "mine.c", f"--from={rung}")
    verify_as_it_says(gpubench, "mine.c")


@pytest.mark.parametrize("name, rung", copies(".gpu"))
def test_opencl_copy_at_awkward_sizes(gpubench, backends, name, rung):
    if "opencl" not in backends:
        pytest.skip("no opencl device")
    gpubench("new", name, "mine.cl", f"--from={rung}")
    verify_as_it_says(gpubench, "mine.cl")


@pytest.mark.parametrize("name, rung", copies(".gpu"))
def test_opencl_copy(gpubench, backends, launch_logger, name, rung):
    """It is right, and launches what the built-in rung does."""
    if "opencl" not in backends:
        pytest.skip("no opencl device")
    gpubench("new", name, "mine.cl", f"--from={rung}")
    text, launches = Path("mine.cl").read_text(), {}
    for variant in ("mine", rung):
        source = ["--source=mine.cl"] if variant == "mine" else []
        gpubench("verify", name, *source, f"--variant={variant}", "--backend=opencl", *PROBLEMS[name].split(),
                 env={"LD_PRELOAD": launch_logger, "LAUNCH_LOG": variant})
        # Only the copy of a sort needs a kernel to copy with.
        launches[variant] = [line for line in dict.fromkeys(Path(variant).read_text().splitlines())
                             if f"void {line.split()[0]}(" in text and "copy_keys" not in line]
    # The built-in rung goes on to other blocks than its default.
    assert launches["mine"] == launches[rung][:len(launches["mine"])] != []


@pytest.mark.parametrize("name, rung", copies(".gpu", ".cuda"))
def test_cuda_copy(gpubench, backends, name, rung):
    if not NVCC:
        pytest.skip("needs nvcc")
    gpubench("new", name, "mine.cu", f"--from={rung}")
    assert "<<<" in Path("mine.cu").read_text() and "THREAD_X" not in Path("mine.cu").read_text()
    if "cuda" in backends:
        verify_as_it_says(gpubench, "mine.cu")
    else:
        subprocess.run([NVCC, "-std=c++17", "-arch=sm_80", "--Werror=all-warnings", f"-I{ROOT}/include", "-c",
                        "mine.cu"], check=True)


@pytest.mark.parametrize("arguments, words", [
    ("matmul m.c --from=tuned", "is tuned code, which does not work apart from the rest of gpubench; "
                                "for matmul in a .c file, --from takes: naive, reordered, blocked\n"),
    ("matmul m.c --from=openblas", "a library's code"),
    ("matmul m.c --from=shared", "only to a .cu or .cl file"),
    ("matmul m.cl --from=tensor", "only to a .cu file; for matmul in a .cl file, --from takes: naive, coalesced, "),
    ("sort m.cl --from=quick", "'quick' is not a rung; for sort in a .cl file, --from takes: bitonic, tiled, radix\n"),
    ("fft m.cl --from=roundtrip", "no kernel of its own"),
])
def test_what_cannot_be_copied(refused, arguments, words):
    assert words in refused("new", *arguments.split()) and os.listdir() == []


def test_an_odd_name_stays_out_of_the_code(gpubench):
    Path("a*").mkdir()
    gpubench("new", "vector", "a*/mine.c", "--from=plain")
    assert "a*/" not in Path("a*/mine.c").read_text()
