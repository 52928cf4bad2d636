"""Starting under memory limits, and with drivers and libraries that are broken."""

import json
import subprocess

import pytest

SMALL = ["--size=64", "--no-ceilings"]
FAULTY_DRIVER = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is(const char *fault) { return strcmp(getenv("FAULT"), fault) == 0; }

__attribute__((constructor)) static void on_load(void) {
    fputs("last words\n", stderr);
    if (is("abort")) abort();
    if (is("exit")) exit(0);
    while (is("hang")) pause();
}

void *clGetExtensionFunctionAddress(const char *name) { raise(SIGSEGV); return 0; }
"""


def limited(flag, kibibytes):
    return ["timeout", "120", "bash", "-c", f'ulimit -{flag} {kibibytes} && exec "$0" "$@"']


def reason(gpubench, backend, **options):
    listed = json.loads(gpubench("devices", "--json", **options).stdout)["backends"]
    return next(entry["reason"] for entry in listed if entry["backend"] == backend)


def vendors(folder, library):
    (folder / "made.icd").write_text(f"{library}\n")
    return {"OCL_ICD_VENDORS": str(folder), "OCL_ICD_FILENAMES": ""}


@pytest.fixture(name="pocl")
def fixture_pocl(devices):
    if ["PoCL" in device["driver"] for device in devices.get("opencl", [])] != [True]:
        pytest.skip("needs PoCL as the only OpenCL driver")


@pytest.fixture(name="faulty", scope="module")
def fixture_faulty(tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "libfaulty.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=FAULTY_DRIVER.encode(), check=True)
    return library


@pytest.fixture(name="unloadable", scope="module")
def fixture_unloadable(tmp_path_factory):
    """A library that needs another, which is gone."""
    folder = tmp_path_factory.mktemp("unloadable")
    build = ["cc", "-shared", "-xc", "/dev/null", "-o"]
    subprocess.run([*build, folder / "libgone.so"], check=True)
    subprocess.run([*build, folder / "libneedy.so", f"-L{folder}", "-Wl,--no-as-needed", "-lgone"], check=True)
    (folder / "libgone.so").unlink()
    return folder / "libneedy.so"


@pytest.mark.parametrize("flag, kibibytes", [("v", 150000), ("v", 300000), ("v", 420000), ("d", 100000)])
def test_the_other_backends_run_where_opencl_does_not_fit(gpubench, rows, refused, pocl, flag, kibibytes):
    wrapper = limited(flag, kibibytes)
    found = rows("reduction", "--variant=tuned", *SMALL, wrapper=wrapper, env={"OMP_NUM_THREADS": "48"})
    assert {row["status"] for row in found} == {"ok"} and {row["backend"] for row in found} <= {"cpu", "openmp"}
    limit = f"ulimit -{flag} {kibibytes}"
    assert limit in refused("run", "reduction", "--backend=opencl", status=3, wrapper=wrapper)
    assert limit in gpubench("check", status=3, wrapper=wrapper).stdout


def test_opencl_runs_under_a_limit_that_it_fits(rows, pocl):
    found = rows("vector", "--backend=opencl", "--variant=tuned", *SMALL, wrapper=limited("v", 1000000),
                 env={"POCL_MAX_PTHREAD_COUNT": "2", "OMP_NUM_THREADS": "2"})
    assert {row["status"] for row in found} == {"ok"}


# Versions differ by one buffer, so the thread counts differ by two.
@pytest.mark.parametrize("flag, kibibytes, fitting", [("v", 150000, 0), ("v", 470000, 1), ("d", 380000, 1),
                                                      ("v", 900000, 3)])
def test_openblas_is_skipped_where_its_buffers_do_not_fit(rows, backends, flag, kibibytes, fitting):
    if "openmp" not in backends:
        pytest.skip("built without OpenMP")
    found = rows("matmul", "--backend=openmp", "--variant=tuned,openblas", "--threads=1,3", "--size=256",
                 "--no-ceilings", wrapper=limited(flag, kibibytes), env={"OMP_NUM_THREADS": "3"})
    if any("library missing" in row["reason"] for row in found):
        pytest.skip("needs OpenBLAS")
    assert len(found) == 4
    for row in found:
        fits = row["variant"] == "tuned" or int(row["threads"]) <= fitting
        assert row["status"] == ("ok" if fits else "skipped")
        assert fits or f"ulimit -{flag} {kibibytes}" in row["reason"]


def test_a_problem_past_the_limit_is_skipped(rows):
    found = rows("reduction", "--backend=cpu", "--variant=tuned", "--size=64,2^26", "--max-memory=1G", "--no-ceilings",
                 wrapper=limited("v", 200000))
    assert [row["status"] for row in found] == ["ok", "skipped"] and "ulimit -v 200000" in found[1]["reason"]


@pytest.mark.parametrize("fault, words", [("abort", "(Aborted: last words)"), ("exit", "it exits"),
                                          ("hang", "hangs"), ("later", "Segmentation fault")])
def test_a_faulty_opencl_driver_costs_only_its_backend(gpubench, rows, pocl, faulty, tmp_path, fault, words):
    env = vendors(tmp_path, faulty) | {"FAULT": fault, "GPUBENCH_DRIVER_TIMEOUT": "0.2" if fault == "hang" else ""}
    found = rows("reduction", "--variant=tuned", *SMALL, env=env)
    assert {row["status"] for row in found} == {"ok"} and "opencl" not in {row["backend"] for row in found}
    why = reason(gpubench, "opencl", env=env)
    assert words in why and "made.icd" in why
    assert words in gpubench("check", "--backend=opencl", "--expect-devices=1", status=1, env=env).stdout


def test_a_faulty_cuda_driver_is_named(gpubench, rows, faulty, unloadable, tmp_path):
    if "not built in" in reason(gpubench, "cuda"):
        pytest.skip("built without CUDA")
    env = {"LD_LIBRARY_PATH": str(tmp_path), "FAULT": "abort"}
    (tmp_path / "libcuda.so.1").symlink_to(faulty)
    assert "crashes" in reason(gpubench, "cuda", env=env)
    found = rows("reduction", "--variant=tuned", *SMALL, env=env | {"OCL_ICD_VENDORS": str(tmp_path)})
    assert {row["status"] for row in found} == {"ok"} and "cuda" not in {row["backend"] for row in found}
    (tmp_path / "libcuda.so.1").unlink()
    (tmp_path / "libcuda.so.1").symlink_to(unloadable)
    assert "is installed, but does not load (libgone.so" in reason(gpubench, "cuda", env=env)


def test_an_opencl_driver_that_does_not_load_is_named(refused, pocl, unloadable, tmp_path):
    for library, words in [(unloadable, "libgone.so"), ("libabsent.so", "libabsent.so is not found"), ("", "empty")]:
        why = refused("run", "reduction", "--backend=opencl", status=3, env=vendors(tmp_path, library))
        assert words in why and "made.icd" in why and "install " not in why


def test_an_unwritable_home_is_named(refused, pocl, tmp_path, monkeypatch):
    for variable in ("POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    (tmp_path / "file").touch()
    why = refused("run", "reduction", "--backend=opencl", status=3, env={"HOME": f"{tmp_path}/file"})
    assert f"{tmp_path}/file/.cache" in why and "set POCL_CACHE_DIR" in why and "install" not in why


def test_a_library_that_does_not_load_is_named(rows, faulty, unloadable, tmp_path):
    for library, wrapper, words in [(unloadable, (), "libgone.so"), (faulty, limited("v", 900000), "crashes")]:
        folder = tmp_path / library.name
        folder.mkdir()
        for name in ("libopenblas.so.0", "libopenblas.so"):
            (folder / name).symlink_to(library)
        found = rows("matmul", "--backend=cpu", "--variant=tuned,openblas", *SMALL, wrapper=wrapper,
                     env={"LD_LIBRARY_PATH": str(folder), "FAULT": "abort"})
        assert [row["status"] for row in found] == ["ok", "skipped"]
        assert words in found[1]["reason"] and "install " not in found[1]["reason"]
