"""The FFT kernels that `verify --quick` is too small to reach on a simulator."""

import pytest


@pytest.mark.parametrize("case", [
    ["--op=inverse", "--dims=2", "--size=37x64"],  # CHIRP along rows, and COLUMNS with a tile part full
    ["--op=forward", "--dims=2", "--size=2x37"],  # CHIRP down columns
    ["--op=forward", "--dims=1", "--size=4096"],  # TURN, since 32 KiB cannot hold the row
    ["--op=forward", "--dims=1", "--size=512"],  # ROWS with a middle stage
    ["--op=inverse", "--dims=2", "--size=60x18"],  # in place along rows and down columns, with a tile part full
    ["--op=forward", "--dims=1", "--size=4620"],  # in place in two passes
    ["--op=inverse", "--dims=1", "--size=1031"],  # in place, with the chirp
    ["--op=inverse", "--dims=1", "--size=12"],  # a short row, padded
    ["--op=forward", "--dims=2", "--size=34x19"],  # wide radices, in pooled rows and as a column's only stage
    ["--op=inverse", "--dims=2", "--size=3x296"],  # a leftover down columns, in groups that are not whole
    ["--op=forward", "--dims=1", "--size=3127"],  # 53 x 59: a CHIRP pass that follows another
    ["--op=forward", "--dims=1", "--size=300"],  # in place with a middle stage
    ["--op=highpass", "--dims=2", "--size=64", "--radius=33"],  # the fused filter, with every column low
    ["--op=highpass", "--dims=2", "--size=34x19", "--radius=2"],  # with large factors summed directly
    ["--op=highpass", "--dims=2", "--size=131x3", "--radius=2"],  # the filter a stage at a time
], ids=" ".join)
def test_oclgrind_finds_no_race(gpubench, backends, tmp_path, case):
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    log = tmp_path / "races.log"
    simulator = ["oclgrind", "--local-mem-size", "32768", "--data-races", "--uniform-writes", "--log", log,
                 "--build-options", "-cl-opt-disable"]
    done = gpubench("verify", "fft", "--backend=opencl", "--variant=tuned", "--type=f32", "--batch=1", "--no-guards",
                    *case, wrapper=simulator)
    assert done.stdout.splitlines()[-1] == "1 passed, 0 failed, 0 skipped" and log.read_text() == ""


@pytest.mark.parametrize("sizes", [
    "3,5,6,7,9,10,11,12,13,14,15,17,19,23,29,31",
    "18,34,57,62,289,391,667,961,1184,5032",
], ids=["a thread for each row", "pooled rows"])
def test_many_rows_end_in_a_tile_part_full(gpubench, backends, sizes):
    for backend in {"cuda", "opencl"} & set(backends):
        done = gpubench("verify", "fft", f"--backend={backend}", "--variant=tuned", "--type=f32", "--op=inverse",
                        "--dims=1", f"--size={sizes}", "--batch=701")
        assert done.stdout.endswith(" 0 failed, 0 skipped\n")


def test_the_filter_joins_passes_of_either_kind(gpubench, backends):
    """Rows and columns each go to registers.cl or to mixed.cl, and odd heights leave a row without a partner."""
    for backend in {"cuda", "opencl"} & set(backends):
        gpubench("verify", "fft", f"--backend={backend}", "--variant=tuned", "--type=f32", "--op=highpass", "--dims=2",
                 "--size=64x192,60x64,64x15,15x9", "--batch=1,3", "--radius=3,100")
