"""CUDA kernels compiled at run time, and their cache. None of this needs a GPU."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ADAPTER = "cub.cu"


@pytest.fixture(name="compile_into")
def fixture_compile_into(gpubench):
    listed = json.loads(gpubench("devices", "--json").stdout)["backends"]
    if any(backend["reason"].startswith("not built in") for backend in listed if backend["backend"] == "cuda"):
        pytest.skip("built without CUDA")

    def compile_into(cache, *args, status=0, **env):
        return gpubench("compile", *args, status=status, env={"GPUBENCH_CACHE": str(cache), **env})

    return compile_into


def counts(done):
    """How many specialisations there were, and how many of them were cached."""
    return tuple(map(int, re.search(r"(\d+) specialisations?, of which (\d+) w", done.stdout).groups()))


def entries(cache):
    return {path.name: path.read_bytes() for path in cache.iterdir()}


def runs_on(path, arch):
    need = re.search(r"^// cuda: (\d+)(a?)$", path.read_text(), re.M)
    return not need or (arch == int(need[1]) if need[2] else arch >= int(need[1]))


@pytest.mark.parametrize("arch", [75, 86, 89, 90, 100, 120])
def test_every_kernel_file_compiles_cleanly_and_fits_the_card(compile_into, tmp_path, arch):
    if arch >= 100 and f" {arch}" not in compile_into(tmp_path, "--arch=0", status=2).stderr:
        assert not os.environ.get("CI"), "CI needs CUDA 12.8 or later"
        pytest.skip("this NVRTC is older than the card")
    done = compile_into(tmp_path, f"--arch={arch}", "--quick")
    files = {str(path.relative_to(ROOT)) for pattern in ("*.cl", "*.cu") for folder in ("bench", "backends", "src")
             for path in (ROOT / folder).rglob(pattern)
             if path.name != ADAPTER and path.parent.name != "starters" and runs_on(path, arch)}
    # CUDA fills memory through its own API.
    assert set(re.findall(r"^ +1  (\S+)$", done.stdout, re.M)) == files - {"backends/fill.cl"}
    assert "Every launch fits" in done.stdout and done.stderr == ""
    assert all(code.startswith(b"\x7fELF") for code in entries(tmp_path).values())


def test_the_cache_is_reused_and_mended(compile_into, tmp_path):
    cache, words = tmp_path / "made on/demand", ["wordcount", "--arch=75", "--quick"]
    total, cached = counts(compile_into(cache, *words))
    first = entries(cache)
    assert cached == 0 and len(first) == total > 4
    assert counts(compile_into(cache, "wordcount", "--arch=7.5,sm_75", "--quick")) == (total, total)

    cut, flipped, emptied, swapped, whole = sorted(first)[:5]
    (cache / cut).write_bytes(first[cut][:-100])
    (cache / flipped).write_bytes(first[flipped][:99] + bytes([first[flipped][99] ^ 1]) + first[flipped][100:])
    (cache / emptied).write_bytes(b"")
    (cache / swapped).write_bytes(first[whole])
    assert counts(compile_into(cache, *words)) == (total, total - 4)
    assert entries(cache) == first


def test_eight_processes_share_an_empty_cache(compile_into, tmp_path):
    words = ["wordcount", "--arch=75", "--quick"]
    with ThreadPoolExecutor(8) as pool:
        [total] = {counts(done)[0] for done in pool.map(lambda _: compile_into(tmp_path / "c", *words), range(8))}
    assert len(entries(tmp_path / "c")) == total
    assert counts(compile_into(tmp_path / "c", *words)) == (total, total)


def test_refusals_name_the_cause_and_the_fix(compile_into, backends, tmp_path):
    (tmp_path / "file").write_text("kept")
    failed = compile_into(tmp_path / "file/cache", "wordcount", "--arch=75", "--quick", status=3)
    assert "the cache was not filled" in failed.stderr and "GPUBENCH_CACHE" in failed.stderr
    failed = compile_into(tmp_path, "--arch=90", status=3, GPUBENCH_NVRTC=str(tmp_path / "libnvrtc.so"))
    assert "cannot be compiled" in failed.stderr and "install the CUDA toolkit's NVRTC" in failed.stderr
    assert "valid: 75, 80, 86" in compile_into(tmp_path, "--arch=61", status=2).stderr
    assert "unknown workload" in compile_into(tmp_path, "ftt", "--arch=90", status=2).stderr
    if "cuda" not in backends:
        assert "--arch=86,90" in compile_into(tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_bundle_brings_its_compiler_unless_told_not_to(compile_into, build, tmp_path):
    bundle = tmp_path / "bundle"
    subprocess.run([ROOT / "scripts/bundle", build, bundle], check=True)
    [compiler] = bundle.glob("lib/libnvrtc.so.*")
    assert len(list(bundle.glob("lib/libnvrtc-builtins.so.*"))) == 1
    assert counts(compile_into(tmp_path / "c", "wordcount", "--arch=75", "--quick", GPUBENCH_NVRTC=str(compiler)))[0]
    subprocess.run([ROOT / "scripts/bundle", "--no-nvrtc", build, bundle], check=True)
    assert not list(bundle.glob("lib/libnvrtc*"))
