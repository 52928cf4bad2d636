"""Which FFT kernels run where. Oclgrind names each launch, and the `config` column names each configuration."""

import re

import pytest

TUNED = ["fft", "--variant=tuned", "--type=f32"]


@pytest.fixture(name="gpu_backends")
def fixture_gpu_backends(backends):
    return sorted({"cuda", "opencl"} & set(backends)) or pytest.skip("no CUDA or OpenCL device")


@pytest.fixture(name="assert_launches")
def fixture_assert_launches(gpubench, oclgrind, tmp_path):
    """Verifies one case on a simulator with 32 KiB of shared memory, which must find no race or stray access."""
    log = tmp_path / "races.log"
    simulator = [*oclgrind, "--local-mem-size", "32768", "--inst-counts", "--log", log]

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


# A pass before the `;` finds the spectrum of a convolution's kernel.
CASES = {
    "one stage, through shared memory": ("inverse", "13x1", "pass"),
    "rounds that leave threads idle, and a tile part full": ("inverse", "105x6", "pass pass"),
    "a middle stage": ("forward", "300x1", "pass"),
    "a row too long for one pass": ("forward", "4096x1", "pass pass"),
    "a convolution down columns": ("forward", "2x37", "pass; pass pass"),
    "real rows in pairs of points": ("rfft", "60x1", "pass"),
    "and back": ("irfft", "60x1", "pass"),
    "the filter": ("highpass --radius=3", "9x20", "pass pass pass"),
    "chirp: a convolution after another": ("forward", "3127x1", "pass pass; pass pass"),
    "chirp: through device memory": ("rfft", "4106x1", "pass pass; pass pass pass pass unpair"),
    "chirp: the filter's columns": ("highpass --radius=2", "6x37", "pass pass; pass pass pass pass"),
}


@pytest.mark.parametrize("case", CASES)
def test_tuned_launches_these_kernels_without_a_race(assert_launches, case):
    op, size, kernels = CASES[case]
    assert_launches(f"--variant=tuned --dims=2 --op={op} --size={size}", kernels)


def test_many_rows_end_in_a_tile_part_full(gpubench, gpu_backends):
    """Every radix, and some lengths of several."""
    sizes = [*range(2, 33), 34, 57, 289, 667, 961, 1184, 5032]
    for backend in gpu_backends:
        done = gpubench("verify", *TUNED, f"--backend={backend}", "--op=inverse", "--dims=1", "--batch=701",
                        f"--size={','.join(map(str, sizes))}")
        assert done.stdout.splitlines()[-1] == f"{len(sizes)} passed, 0 failed, 0 skipped"


def test_a_forced_configuration_leaves_other_passes_to_the_planner(rows, gpu_backends):
    for backend in gpu_backends:
        own, across, down = (row["config"].split("+") for row in rows(
            *TUNED, f"--backend={backend}", "--size=60x18", "--config=auto,rows-p8-t256,columns-p32-t512",
            "--no-ceilings"))
        assert across == ["rows-p8-t256", own[1]] and down == [own[0], "columns-p32-t512"]
