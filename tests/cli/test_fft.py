"""Transforms and the filter on users' files, with numpy.fft as the oracle."""

import csv
import itertools

import numpy as np
import pytest

TOLERANCES = {"float32": 1e-6, "complex64": 1e-6, "float64": 1e-14, "complex128": 1e-14}


def noise(shape, kind):
    parts = np.random.default_rng(1).normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in kind else parts[0] + 3).astype(kind)


def highpass(image, radius):
    fy, fx = (np.rint(np.fft.fftfreq(side) * side) for side in image.shape[-2:])
    passed = np.hypot(fy[:, None], fx) >= radius
    return np.fft.ifft2(np.fft.fft2(image.astype("float64")) * passed).real


def distance(found, expected, scale):
    assert found.shape == expected.shape
    return np.linalg.norm(found - expected) / np.linalg.norm(scale)


@pytest.fixture(name="answer")
def fixture_answer(rows, tmp_path):
    """Gives what a variant makes of an array."""

    def answer(values, *options, backend="cpu", variant="tuned"):
        np.save(tmp_path / "in.npy", values)
        [row] = rows("fft", f"--input={tmp_path / 'in.npy'}", f"--output={tmp_path / 'out.npy'}", "--max-time=2",
                     f"--backend={backend}", f"--variant={variant}", *options)
        assert row["status"] == "ok", row["reason"]
        return np.load(tmp_path / "out.npy")

    return answer


@pytest.mark.parametrize("kind", ["complex64", "complex128"])
@pytest.mark.parametrize("shape", [(64, 64), (2, 67, 30), (42, 1320), (4099,)], ids=str)
def test_transforms_match_numpy(answer, backends, shape, kind):
    values = noise(shape, kind)
    for op, oracle in ("forward", np.fft.fftn), ("inverse", np.fft.ifftn):
        expected = oracle(values.astype("complex128"), axes=range(values.ndim)[-2:])
        for backend in backends:
            found = answer(values, f"--op={op}", backend=backend)
            assert found.dtype == kind and distance(found, expected, expected) < TOLERANCES[kind], (op, backend)


@pytest.mark.parametrize("shape, kind, other", [((2, 6, 30), "float32", "complex64"),
                                                ((7, 9), "float64", "complex128")])
def test_real_transforms_match_numpy(answer, backends, shape, kind, other):
    """The bins are noise, so they have parts that no real array's spectrum has, and that NumPy ignores."""
    values, bins = noise(shape, kind), noise((*shape[:-1], shape[-1] // 2 + 1), other)
    width = [f"--width={shape[-1]}"] if shape[-1] % 2 else []
    for dims, who in itertools.product((1, 2), [{"variant": "fftw"}, *({"backend": name} for name in backends)]):
        axes = range(-dims, 0)
        found = answer(values, "--op=rfft", f"--dims={dims}", **who)
        expected = np.fft.rfftn(values.astype("float64"), axes=axes)
        assert found.dtype == other and distance(found, expected, expected) < TOLERANCES[kind], who
        found = answer(bins, "--op=irfft", f"--dims={dims}", *width, **who)
        expected = np.fft.irfftn(bins.astype("complex128"), shape[-dims:], axes)
        assert found.dtype == kind and distance(found, expected, expected) < TOLERANCES[kind], who


def drawn_shape(draw):
    """A third of the sides are prime, and a third have no factor over 7."""
    def side(most):
        length, kind = int(np.exp(draw.uniform(0, np.log(most)))) + 1, draw.integers(3)
        while (kind == 1 and any(length % factor == 0 for factor in range(2, length))) or \
                (kind == 2 and pow(210, 20, length)):
            length += 1
        return length

    return (side(400), side(400)) if draw.integers(2) else (side(40000),)


@pytest.mark.parametrize("seed", range(200))
def test_drawn_shapes_match_numpy(answer, backends, seed):
    shape, op = drawn_shape(np.random.default_rng(seed)), ["forward", "inverse", "rfft", "irfft"][seed % 4]
    kind = ("float32" if op == "rfft" else "complex64") if seed % 5 else "float64" if op == "rfft" else "complex128"
    values = noise((*shape[:-1], shape[-1] // 2 + 1) if op == "irfft" else shape, kind)
    oracle = {"forward": np.fft.fftn, "inverse": np.fft.ifftn, "rfft": np.fft.rfftn, "irfft": np.fft.irfftn}[op]
    expected = oracle(values.astype(np.result_type(kind, "float64")), shape, range(len(shape)))
    for backend in backends:
        found = answer(values, f"--op={op}", *([f"--width={shape[-1]}"] if op == "irfft" else []), "--no-ceilings",
                       backend=backend)
        assert distance(found, expected, expected) < TOLERANCES[kind], (backend, shape)


def test_one_short_row_of_every_length(gpubench):
    sizes = ",".join(map(str, [*range(1, 260), 18**2, 20**2, 21**2, 24**2, 28**2, 1000, 3969, 2**14]))
    done = gpubench("verify", "fft", "--backend=cpu", "--variant=tuned", "--dims=1", "--batch=1,2", f"--size={sizes}")
    assert done.stdout.endswith(" passed, 0 failed, 0 skipped\n")


def test_the_table_counts_transforms_a_second(gpubench, tmp_path):
    words = ["run", "fft", "--backend=cpu", "--variant=tuned", "--size=48x30", "--no-ceilings", "--max-time=0.01"]
    for more, count in (["--batch=5"], 5), (["--dims=1"], 30), (["--op=rfft"], 1), (["--batch=5", "--pipeline=on"], 5):
        heading, line = gpubench(*words, *more, f"--csv={tmp_path}/r.csv").stdout.splitlines()[1:3]
        [row] = csv.DictReader((tmp_path / "r.csv").read_text().splitlines())
        shown = float(line[:heading.index("transforms/s") + len("transforms/s")].split()[-1])
        assert shown == pytest.approx(count * 1e9 / float(row["median_ns"]), rel=0.01)
    assert "transforms/s" not in gpubench(*words).stdout


@pytest.mark.parametrize("variant, backend, name", [("mkl", "openmp", "MKL 20"), ("vkfft", "opencl", "VkFFT 1."),
                                                    ("vkfft", "cuda", "VkFFT 1."), ("cufft", "cuda", "cuFFT")])
def test_other_libraries_are_checked_and_named(rows, backends, variant, backend, name):
    if backend not in backends:
        pytest.skip(f"no {backend} device")
    found = rows("fft", f"--backend={backend}", f"--variant={variant},tuned", "--size=16x8", "--op=inverse,rfft",
                 "--no-ceilings")
    library = [row for row in found if row["variant"] == variant]
    if "library missing" in library[0]["reason"]:
        pytest.skip(library[0]["reason"])
    assert [(row["status"], row["library"][:len(name)]) for row in library] == [("ok", name)] * 2


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("shape, radius", [((64, 64), None), ((2, 67, 30), 5), ((3, 256), 20)], ids=str)
def test_the_filter_matches_numpy(answer, backends, shape, radius, kind):
    image = noise(shape, kind)
    options = [f"--radius={radius}"] if radius else []
    for backend in backends:
        found = answer(image, "--op=highpass", *options, backend=backend)
        assert found.dtype == kind and distance(found, highpass(image, radius or 8), image) < TOLERANCES[kind], backend


def test_the_filter_removes_waves_inside_the_radius_and_keeps_those_on_it(answer, backends):
    y, x = np.mgrid[:32, :64]

    def waves(*frequencies):
        return sum(np.cos(2 * np.pi * (fx * x / 64 + fy * y / 32) + 1) for fx, fy in frequencies)

    low, high = waves((0, 0), (4, 2), (-4, 2), (0, 4), (3, -3)), waves((5, 0), (3, 4), (-4, 3), (0, 5), (32, 16))
    for backend in backends:
        teaching = ["stockham", "registers", "shared", "roundtrip"] if backend in ("cuda", "opencl") else []
        for variant in "textbook", *teaching, "tuned":
            found = answer(low + high, "--op=highpass", "--radius=5", backend=backend, variant=variant)
            assert distance(found, high, high) < 1e-13, (backend, variant)


def test_one_dimension_transforms_each_row_of_real_input(answer):
    values = noise((2, 5, 360), "float64")
    expected = np.fft.fft(values)
    assert distance(answer(values, "--dims=1"), expected, expected) < 1e-14


@pytest.mark.parametrize("values, kind", [(2**30 + np.arange(96, dtype="int32") % 7, "complex128"),
                                          (2**22 + np.arange(96, dtype="int32") % 7, "complex128"),
                                          (np.arange(96, dtype="uint16") * 680, "complex64")])
def test_integers_take_a_type_that_keeps_their_digits(answer, values, kind):
    found, expected = answer(values), np.fft.fft(values)
    assert found.dtype == kind and distance(found[1:], expected[1:], expected[1:]) < 1e-6


def test_integers_are_rounded_on_request(answer):
    assert answer(np.array([2**53 + 1, 0]), "--type=f64")[0] == 2**53


@pytest.mark.parametrize("length", [64, 67])
@pytest.mark.parametrize("kind, scale", [("float32", 1e-41), ("float64", 1e-319), ("float32", 2e32)])
def test_the_ends_of_the_range_are_right(rows, tmp_path, kind, scale, length):
    np.save(tmp_path / "in.npy", (noise((length,), "float64") * scale).astype(kind))
    found = rows("fft", f"--input={tmp_path / 'in.npy'}", "--backend=cpu", "--variant=tuned,fftw", "--op=all")
    assert {(row["status"], "verified" in row["reason"]) for row in found} == {("ok", False)}


def test_a_radius_may_stop_nothing_or_everything(gpubench):
    done = gpubench("verify", "fft", "--op=highpass", "--radius=0,1,16,17,1000", "--size=32x20,33x21",
                    "--dims=2", "--batch=2", "--type=f32")
    assert " 0 failed" in done.stdout.splitlines()[-1]


def test_lengths_with_large_prime_factors_and_outputs_past_the_checkers_sketch(gpubench):
    host = ["verify", "fft", "--backend=cpu", "--variant=tuned", "--type=f64", "--isa=portable"]
    gpubench(*host, "--dims=1", "--batch=1", f"--size={61 * 59},{67 * 71},{2 * 10007}")
    gpubench(*host, "--dims=2", "--batch=35", "--size=256", "--op=forward,highpass")


def test_sizes_and_the_shape_of_generated_output(rows, tmp_path):
    output = tmp_path / "out.npy"
    for options, size, shape in [(["--size=8"], "8x8", (8, 8)), (["--size=6x4", "--batch=3"], "6x4", (3, 4, 6)),
                                 (["--size=8", "--dims=1"], "8", (8,)), (["--op=highpass"], "512x512", (512, 512))]:
        [row] = rows("fft", "--backend=cpu", "--variant=tuned", f"--output={output}", *options)
        assert (row["size"], np.load(output).shape) == (size, shape)


def test_fftw_is_measured_and_named(rows):
    for row in rows("fft", "--backend=cpu", "--variant=fftw", "--size=16", "--op=all"):
        assert row["status"] == "ok" and row["library"].startswith("fftw-3")


@pytest.mark.parametrize("values, options, message", [
    (np.ones((4, 4), "complex64"), ["--op=highpass"], "takes real ones"),
    (np.ones((4, 4), "complex64"), ["--op=rfft"], "rfft takes real ones"),
    (np.ones((4, 4)), ["--op=irfft", "--width=8"], "needs 5 bins in a row"),
    (np.ones((4, 4)), ["--width=4"], "is for --op=irfft"),
    (np.ones((4, 4)), ["--batch=2"], "drop --batch"),
    (np.ones((4, 4)), ["--radius=2"], "add --op=highpass"),
    (np.array([1, 2, np.nan]), [], "nan at index 2"),
    (np.array([1, 3e38], "float32"), [], "try --type=f64"),
    (np.full(1031, 5e34, "float32"), [], "try --type=f64"),
    (np.array([1, 2**53 + 1]), [], "add --type=f64"),
])
def test_senseless_input_is_refused(refused, tmp_path, values, options, message):
    np.save(tmp_path / "in.npy", values)
    assert message in refused("run", "fft", "--backend=cpu", f"--input={tmp_path / 'in.npy'}", *options)
