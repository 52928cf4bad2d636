"""Which FFT kernels run where. Oclgrind names each launch, and the `config` column names each configuration."""

import re

import pytest

TUNED = ["fft", "--variant=tuned", "--type=f32"]


@pytest.fixture(name="gpu_backends")
def fixture_gpu_backends(backends):
    return sorted({"cuda", "opencl"} & set(backends)) or pytest.skip("no CUDA or OpenCL device")


@pytest.fixture(name="assert_launches")
def fixture_assert_launches(gpubench, backends, tmp_path):
    """Verifies one case on a simulator with 32 KiB of shared memory, which must find no race or stray access."""
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    log = tmp_path / "races.log"
    simulator = ["oclgrind", "--local-mem-size", "32768", "--data-races", "--uniform-writes", "--inst-counts",
                 "--log", log, "--build-options", "-cl-opt-disable"]

    def launches(options):
        done = gpubench("verify", "fft", "--backend=opencl", "--type=f32", "--batch=1", "--no-guards", *options.split(),
                        wrapper=simulator)
        assert done.stdout.splitlines()[-1] == "1 passed, 0 failed, 0 skipped" and log.read_text() == ""
        return re.findall(r"executed for kernel 'fft_(\w+)'", done.stdout)

    def assert_launches(options, expected):
        """Any kernels before a `;` make tables, once. The rest are launched in each of the check's runs."""
        runs = len(launches("--variant=textbook --op=forward --dims=1 --size=1"))
        once, _, each = expected.rpartition(";")
        assert runs > 0 and launches(options) == once.split() + each.split() * runs

    return assert_launches


@pytest.mark.parametrize("variant, size, row", [
    ("textbook", 64, "reverse_bits" + " butterflies" * 6),
    ("stockham", 512, "radix_4 " * 4 + "radix_2"),
    ("registers", 512, "registers " * 3),
    ("registers", 256, "registers " * 2),
    ("shared", 512, "shared"),
    ("shared", 4096, "shared shared"),  # too long for 32 KiB
])
def test_a_rung_makes_the_passes_that_it_teaches(assert_launches, variant, size, row):
    assert_launches(f"--variant={variant} --op=forward --dims=1 --size={size}", row)


def test_the_rungs_build_the_rest_from_rows(assert_launches):
    image = "shared transpose shared transpose"
    assert_launches("--variant=shared --op=inverse --dims=2 --size=32x4", f"{image} reflect")
    assert_launches("--variant=roundtrip --op=highpass --dims=2 --size=32x16", f"widen {image} mask {image} narrow")


def test_the_rungs_skip_other_lengths_and_say_why(rows, gpu_backends):
    found = rows("fft", f"--backend={gpu_backends[0]}", "--op=highpass", "--size=16x12", "--no-ceilings",
                 "--variant=textbook,stockham,registers,shared,roundtrip", status=3)
    assert [(row["status"], "powers of two" in row["reason"]) for row in found] == [("skipped", True)] * 5


CASES = {
    "chirp along rows, and a tile part full": ("inverse", "37x64", "auto", "rows; chirp columns"),
    "chirp down columns": ("forward", "2x37", "auto", "rows; in_place chirp"),
    "a chirp pass after another": ("forward", "3127x1", "auto", "rows rows; chirp chirp"),
    "a row too long for one pass": ("forward", "4096x1", "auto", "columns columns"),
    "rows with a middle stage": ("forward", "512x1", "reg-p16-t128", "rows"),
    "rows at radix 8": ("forward", "512x1", "reg-p8-t128", "rows"),
    "in place, with a tile part full": ("inverse", "60x18", "auto", "in_place in_place"),
    "in place with a middle stage": ("forward", "300x1", "auto", "in_place"),
    "in place in two passes": ("forward", "4620x1", "auto", "in_place in_place"),
    "in place, with the chirp": ("inverse", "1031x1", "auto", "in_place; in_place in_place"),
    "prime radices over 16": ("forward", "34x19", "inplace-p31-t128", "in_place in_place"),
    "a leftover of 37 down columns": ("inverse", "3x592", "auto", "short in_place"),
    "a short row, padded": ("inverse", "12x1", "short-t64", "short"),
    "in place, forced on a power of two": ("forward", "64x1", "inplace-p16-t256", "in_place"),
    "mixed, forced on what it can serve": ("forward", "37x60", "mixed-p16-t128", "rows; chirp mixed"),
    "mixed, with the chirp": ("forward", "1031x1", "mixed-p16-t256",
                              "in_place; modulate mixed mixed modulate mixed mixed modulate"),
    "the fused filter, every column low": ("highpass --radius=33", "64", "auto", "low_rows low_columns high_rows"),
    "the filter's direct sums": ("highpass --radius=2", "34x19", "auto",
                                 "mixed_low_rows mixed_low_columns mixed_high_rows"),
    "the filter a stage at a time": ("highpass --radius=2", "131x3", "auto",
                                     "rows rows; pack chirp separate in_place mask in_place merge chirp subtract"),
}


@pytest.mark.parametrize("case", CASES)
def test_tuned_launches_these_kernels_without_a_race(assert_launches, case):
    op, size, config, kernels = CASES[case]
    assert_launches(f"--variant=tuned --dims=2 --op={op} --size={size} --config={config}", kernels)


@pytest.mark.parametrize("config, sizes", [
    ("short-t64", "3,5,6,7,9,10,11,12,13,14,15,17,19,23,29,31"),
    ("inplace-p31-t128", "18,34,57,62,289,391,667,961,1184,5032"),
])
def test_many_rows_end_in_a_tile_part_full(gpubench, gpu_backends, config, sizes):
    for backend in gpu_backends:
        done = gpubench("verify", *TUNED, f"--backend={backend}", "--op=inverse", "--dims=1", f"--size={sizes}",
                        "--batch=701", f"--config={config}")
        assert done.stdout.splitlines()[-1] == f"{len(sizes.split(','))} passed, 0 failed, 0 skipped"


def families(row):
    """The kernel files of a row's passes, in the order of their first use."""
    assert row["status"] == "ok", row["reason"]
    return list(dict.fromkeys(name.partition("-")[0] for name in row["config"].split("+")))


@pytest.mark.parametrize("size, batch, passes", [
    ("64x192", 3, ["reg", "mixed"]),
    ("60x64", 1, ["mixed", "reg"]),
    ("64x15", 3, ["mixed"]),  # an odd height leaves a row without a partner
    ("15x9", 1, ["mixed"]),
])
def test_the_filter_joins_passes_of_either_kind(rows, gpu_backends, size, batch, passes):
    for backend in gpu_backends:
        found = rows(*TUNED, f"--backend={backend}", "--op=highpass", f"--size={size}", f"--batch={batch}",
                     "--radius=3,100", "--no-ceilings")
        assert [families(row) for row in found] == [passes] * 2


def test_a_forced_configuration_leaves_other_passes_to_the_planner(rows, gpu_backends):
    for backend in gpu_backends:
        found = rows(*TUNED, f"--backend={backend}", "--size=61x60", "--config=inplace-p16-t256,mixed-p16-t128",
                     "--no-ceilings")
        assert [row["config"] for row in found] == ["reg-p16-t64+inplace-p16-t256", "reg-p16-t64+mixed-p16-t128"]
