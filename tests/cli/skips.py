"""Which cases `verify` may skip on an ordinary device, and why."""

import re

LIBRARY, RUNG, TUNED = "library", "rung", "tuned"
ANY = {LIBRARY, RUNG, TUNED}
# The workloads, who may skip, and the reason. A tuned variant may skip only a problem that has no answer, or one that
# is past a limit of the device.
ALLOWED = [
    (".*", ANY, r"needs .*memory, and .* is free|needs a buffer of .* the device's largest|needs compute capability"),
    (".*", ANY, r"threads is past this kernel's limit|of shared memory, and the device has"),
    (".*", {LIBRARY}, r"library missing|in 32 bits|is not built for this card|do not fit this device|out of memory"),
    ("reduction|fft|matmul", ANY, r"no elements, so there is no|an empty matrix"),
    ("matmul", ANY, r"^needs sm80$|no configuration fits this device's limits"),
    ("matmul", ANY, r"needs CUDA 12.4"),
    ("matmul", {LIBRARY}, r"cuBLAS has no kernel for this shape"),
    ("matmul", {RUNG}, r"needs more registers or shared memory than a block has"),
    ("fft", {RUNG}, r"powers of two|no rfft or irfft"),
    ("fft", {LIBRARY}, r"leaves (cu|Vk)FFT no rows|(cuFFT|VkFFT|MKL) has no plan"),
    ("sort", {LIBRARY}, r"both -0 and 0"),
    ("transfer|vector", ANY, r"has no (direct|peer) access|cannot promise that a kernel reads host memory"),
    ("transfer|vector", ANY, r"needs a second \w+ device|the device shares the host's memory"),
]


def role_of(variant, listing):
    """`listing` is what `gpubench list WORKLOAD` prints."""
    if re.search(rf"^  {variant} +\S+ +library: ", listing, re.M):
        return LIBRARY
    return TUNED if variant == "tuned" else RUNG


def assert_allowed(workload, listing, output):
    """Every skip in the output of one workload's `verify` must be accounted for."""
    counted = 0
    for reason, count, variants in re.findall(r"^  skipped: (.*) \[(\d+) of (.*)\]$", output, re.M):
        counted += int(count)
        for variant in variants.split(", "):
            assert any(re.fullmatch(workloads, workload) and role_of(variant, listing) in roles
                       and re.search(words, reason) for workloads, roles, words in ALLOWED), \
                f"{workload} {variant} may not be skipped with '{reason}'"
    assert output.endswith(f" {counted} skipped\n"), output
