"""Matmul on users' files, with NumPy as the oracle."""

import os

import numpy as np
import pytest

# For cuBLAS, whose workspace is past the usual cap. On a busy GPU the usual time limit would skip large sizes.
ROOMY = ["--max-memory=200M", "--max-time=30", "--no-ceilings"]

HOST = ["--backend=cpu", "--variant=tuned"]


@pytest.fixture(name="saved")
def fixture_saved(tmp_path):
    """Saves A and B, as text if they are strings, and gives their options."""

    def save(name, values):
        if isinstance(values, str):
            (tmp_path / f"{name}.txt").write_text(values)
            return f"--input={tmp_path / name}.txt"
        np.save(tmp_path / name, values)
        return f"--input={tmp_path / name}.npy"

    return lambda a, b: [save("a", a), save("b", b)]


@pytest.fixture(name="product")
def fixture_product(rows, saved, tmp_path):
    """Gives the rows, which must all be right, and the saved product."""

    def product(a, b, *options):
        found = rows("matmul", *saved(a, b), *options, f"--output={tmp_path / 'c.npy'}")
        assert {row["status"] for row in found} == {"ok"}
        return found, np.load(tmp_path / "c.npy")

    return product


def random_pair(m, n, k, kind="float32"):
    generator = np.random.default_rng(1)
    return generator.normal(size=(m, k)).astype(kind), generator.normal(size=(k, n)).astype(kind)


def relative_error(c, a, b):
    exact = a.astype("longdouble") @ b.astype("longdouble")
    return np.linalg.norm(c - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("backend", ["cpu", "openmp", "cuda", "opencl"])
@pytest.mark.parametrize("kind, name", [("float32", "f32"), ("float64", "f64")])
def test_the_product_matches_numpy(product, backends, backend, kind, name):
    if backend not in backends:
        pytest.skip(f"no {backend} device")
    a, b = random_pair(67, 131, 101, kind)
    found, c = product(a, b, f"--backend={backend}", "--variant=naive,tuned")
    assert c.dtype == kind and relative_error(c, a, b) < 4 * np.finfo(kind).eps
    for row in found:
        assert (row["type"], row["size"], row["unit"]) == (name, "67x131x101", "GFLOP/s")
        assert float(row["answer"].removeprefix("norm=")) == pytest.approx(np.linalg.norm(a @ b), rel=1e-5)
        assert float(row["error"]) < 4 * np.finfo(kind).eps
        assert float(row["rate"]) == pytest.approx(2 * 67 * 131 * 101 / float(row["median_ns"]), rel=1e-3)


@pytest.mark.parametrize("name, tolerance", [("tf32", 2**-10), ("bf16", 2**-8)])
def test_narrow_types_match_numpy(product, backends, name, tolerance):
    if "cuda" not in backends:
        pytest.skip("no cuda device")
    a, b = random_pair(67, 131, 101)
    _, c = product(a, b, f"--type={name}", *ROOMY)
    assert c.dtype == "float32" and relative_error(c, a, b) < tolerance


def e4m3_values():
    """Those that are not negative, in the order of their codes."""
    codes = np.arange(127)
    return np.where(codes < 8, codes / 512, (8 + codes % 8) * 2.0 ** (codes // 8 - 10))


@pytest.mark.parametrize("name", ["f16", "e4m3"])
def test_small_floats_round_to_nearest_even(product, name):
    exact = e4m3_values() if name == "e4m3" else np.arange(0x7c00, dtype="uint16").view("float16").astype("float64")
    lower, upper, ties = exact[:-1], exact[1:], (exact[:-1] + exact[1:]) / 2
    given = np.concatenate([exact, -ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9)])
    expected = np.concatenate([exact, -np.where(np.arange(len(ties)) % 2, upper, lower), lower, upper])
    _, c = product(given[:, None], np.ones((1, 1)), "--backend=cpu", f"--type={name}", "--no-ceilings")
    assert c.dtype == "float32" and np.array_equal(c[:, 0], expected)


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
@pytest.mark.parametrize("name, largest, kind", [("f16", 99, "float32"), ("e4m3", 4, "float32"), ("i8", 127, "int32")])
def test_16_and_8_bit_types_multiply_a_users_matrices(product, backends, backend, name, largest, kind):
    if backend not in backends:
        pytest.skip(f"no {backend} device")
    generator = np.random.default_rng(1)
    a, b = (generator.integers(-largest, largest + 1, shape) for shape in ((19, 48), (48, 28)))
    _, c = product(a, b, f"--backend={backend}", f"--type={name}", *ROOMY)
    assert c.dtype == kind and np.array_equal(c, a @ b)


@pytest.mark.parametrize("name, value", [("f16", 65520), ("e4m3", 465), ("i8", 128), ("i8", 0.5)])
def test_a_value_past_a_small_type_is_refused(refused, saved, name, value):
    assert f"does not fit {name}" in refused("run", "matmul", *saved(np.array([[value]]), np.ones((1, 1))),
                                             "--backend=cpu", f"--type={name}")


def test_a_product_that_may_overflow_i32_is_skipped(rows, saved):
    a = np.full((1, 1 << 17), -128)
    assert "overflow i32" in rows("matmul", *saved(a, a.T), "--backend=cpu", "--type=i8", status=3)[0]["reason"]


@pytest.mark.parametrize("size", ["64", "1000", "300x200x5000"])
def test_emulation_is_about_as_accurate_as_cublas(rows, backends, size):
    if "cuda" not in backends:
        pytest.skip("no cuda device")
    found = rows("matmul", "--backend=cuda", "--variant=emulated,cublas", f"--size={size}", *ROOMY)
    errors = {row["variant"]: float(row["error"]) for row in found if row["status"] != "skipped"}
    if len(errors) < 2:
        pytest.skip("needs cuBLAS and bf16 tensor cores")
    assert errors["emulated"] <= 2 * errors["cublas"]


@pytest.mark.parametrize("a_scale, b_scale", [
    (3e-38, 1e30), (1e-41, 1e30), (5e37, 1e-30), (np.logspace(-38, 15, 150)[:, None], np.logspace(-20, 15, 130)),
    (np.logspace(-36, 36, 300), np.logspace(36, -36, 300)[:, None]),
], ids=["tiny", "subnormal", "huge", "by lines", "along K"])
def test_emulation_holds_over_the_whole_exponent_range(rows, saved, backends, a_scale, b_scale):
    if "cuda" not in backends:
        pytest.skip("no cuda device")
    a, b = random_pair(150, 130, 300, "float64")
    inputs = saved((a * a_scale).astype("float32"), (b * b_scale).astype("float32"))
    found = rows("matmul", "--backend=cuda", "--variant=emulated,cublas", *inputs, *ROOMY)
    errors = {row["variant"]: float(row["error"]) for row in found if row["status"] != "skipped"}
    if len(errors) < 2:
        pytest.skip("needs cuBLAS and bf16 tensor cores")
    assert errors["emulated"] <= 2 * errors["cublas"]


@pytest.mark.parametrize("orders", ["CF", "FC", "FF"])
def test_fortran_order_gives_the_same_product(product, orders):
    a, b = random_pair(5, 7, 3)
    _, c = product(np.asarray(a, order=orders[0]), np.asarray(b, order=orders[1]), *HOST)
    assert relative_error(c, a, b) < 1e-6


@pytest.mark.parametrize("left, right", [((4,), (4, 3)), ((3, 4), (4,)), ((4,), (4,)), ((1, 1), (1, 1))])
def test_vectors_and_integers_behave_as_in_numpy(product, left, right):
    a, b = (np.arange(2, 2 + np.prod(shape)).reshape(shape) for shape in (left, right))
    _, c = product(a, b, *HOST)
    assert c.dtype == "float64" and np.array_equal(c, a @ b)


@pytest.mark.parametrize("a, b, expected", [("1 2\n3 4\n", "5,6\n7,8.5\n", [[19, 23], [43, 52]]),
                                            ("1\n2\n", "3 4\n", [[3, 4], [6, 8]]), ("1 2\n", "3\n4\n", [[11]])])
def test_text_is_a_row_a_line(product, a, b, expected):
    assert product(a, b, *HOST)[1].tolist() == expected


def test_large_integers_are_exact(product):
    a, b = np.random.default_rng(1).integers(-4 * 10**7, 4 * 10**7, (2, 5, 5))
    [row], c = product(a.astype("int32"), b, *HOST)
    assert np.array_equal(c.astype("int64"), a @ b) and float(row["error"]) == 0


@pytest.mark.parametrize("a, b", [
    (np.full((2, 3), 10**9 + 1, "int32"), np.full((3, 2), 10**8 + 1)),
    (np.full((1, 5000), 2**21 + 1), np.full((5000, 1), 2**21 + 1)),
    (np.full((1, 1), 0.5), np.full((1, 1), 2**53 + 1, "uint64")),
    ("9007199254740993\n", "1\n"),
], ids=["products", "sums", "an input", "text"])
def test_integers_are_rounded_only_on_request(refused, saved, product, a, b):
    assert "add --type=f64" in refused("run", "matmul", *saved(a, b), *HOST)
    product(a, b, *HOST, "--type=f64")


@pytest.mark.parametrize("other", [np.int32(2**24 + 1), np.float64(0.1)], ids=str)
def test_mixed_types_take_one_that_holds_both(product, other):
    _, c = product(np.ones((1, 1), "float32"), np.full((1, 1), other), *HOST)
    assert c.dtype == "float64" and c[0, 0] == other


def test_type_converts_the_input(product):
    a, b = random_pair(5, 7, 3, "float64")
    _, c = product(a, b, *HOST, "--type=f32")
    assert c.dtype == "float32" and relative_error(c, a, b) < 1e-6


@pytest.mark.parametrize("a, b", [
    (np.full((3, 50000), 0.1), np.full((50000, 2), 0.7)),
    (np.tile([1e4, 0.1, -1e4], (2, 500)), np.ones((1500, 3))),
    (np.full((3, 9), 1e-25), np.full((9, 2), 1e-20)),
    (np.zeros((3, 9)), np.ones((9, 2))),
    (np.tile([0.1, -0.1], (2, 20000)), np.full((40000, 3), 0.7)),
    (np.full((2, 9), 3e38), np.eye(9)[:, :1] * np.ones(40)),
], ids=["biased", "cancelling", "underflowing", "zero", "alternating", "nearly overflowing"])
def test_hard_input_is_not_called_wrong(product, a, b):
    product(a, b, "--backend=cpu", "--variant=naive,blocked,tuned", "--type=f32")


def test_an_answer_lost_in_rounding_is_not_called_verified(product):
    [row], _ = product(np.tile([1e9, 0.1, -1e9], (2, 5)), np.ones((15, 2)), *HOST, "--type=f32")
    assert "could not be verified" in row["reason"]


@pytest.mark.parametrize("a, b, words", [
    (np.ones((2, 3)), np.ones((4, 5)), ["a.npy is 2x3", "b.npy is 4x5"]),
    (np.ones((2, 2, 2)), np.ones((2, 2)), ["a.npy", "dimensions"]),
    (np.ones((2, 2)), np.ones((2, 2), "complex64"), ["b.npy", "complex"]),
    (np.ones((2, 2)), np.array([[1, 2], [np.nan, 4]]), ["b.npy", "element 2", "finite"]),
])
def test_bad_matrices_are_refused(refused, saved, a, b, words):
    message = refused("run", "matmul", *saved(a, b))
    assert all(word in message for word in words)


def test_bad_usage_is_refused(refused, saved):
    inputs = saved(*random_pair(2, 2, 2))
    assert "two files" in refused("run", "matmul", inputs[0])
    assert "--data" in refused("run", "matmul", *inputs, "--data=integers")
    assert "MxNxK" in refused("run", "matmul", "--size=4x4")
    assert "tf32" in refused("run", "matmul", "--backend=cpu", "--type=tf32")


def test_what_cannot_be_computed_is_skipped(rows, saved):
    found = rows("matmul", *HOST, "--size=0,2^40,4")
    assert [row["status"] for row in found] == ["skipped", "skipped", "ok"]
    huge = np.full((2, 2), 1e30, "float32")
    found = rows("matmul", *HOST, *saved(huge, huge), "--type=f32,f64")
    assert "overflow" in found[0]["reason"] and found[1]["status"] == "ok"


@pytest.mark.parametrize("variant, backend, name", [("openblas", "openmp", "OpenBLAS 0."), ("cublas", "cuda", "cuBLAS"),
                                                    ("clblast", "opencl", "CLBlast"), ("mkl", "openmp", "MKL 20")])
def test_libraries_are_checked_timed_and_named(rows, backends, variant, backend, name):
    if backend not in backends:
        pytest.skip(f"no {backend} device")
    library, _ = sorted(rows("matmul", f"--backend={backend}", f"--variant={variant},naive", "--size=70x50x60",
                             *ROOMY), key=lambda row: row["variant"] == "naive")
    if "library missing" in library["reason"]:
        pytest.skip(library["reason"])
    assert library["status"] == "ok" and library["library"].startswith(name) and float(library["min_ns"]) > 0


@pytest.mark.parametrize("way", [[], ["--pipeline=on"]], ids=["resident", "pipeline"])
def test_a_forced_openblas_kernel_is_flagged(rows, way):
    kernel = os.environ.get("OPENBLAS_CORETYPE", "Prescott")
    found = rows("matmul", "--backend=openmp", "--variant=tuned,openblas", "--size=200x1x50,1x70x50", *way,
                 "--no-ceilings", env={"OPENBLAS_CORETYPE": kernel})
    if any("library missing" in row["reason"] for row in found):
        pytest.skip("no OpenBLAS")
    assert {(row["variant"], row["status"], "OPENBLAS_CORETYPE" in row["reason"]) for row in found} == {
        ("tuned", "ok", False), ("openblas", "ok", True)}


@pytest.mark.parametrize("sizes", [
    pytest.param("1x16x3,7x17x5,5x47x9,13x65x2,200x79x200", id="one to five vectors wide"),
    pytest.param("19x128x128,19x129x129,18x129x129", id="around the limits of packing"),
    pytest.param("1x65x300,2x17x1100,9x131x130", id="B in bands"),
    pytest.param("15x1x7,15x1x77,15x2x3,23x3x41,1x7x2,3000x5x300", id="narrower than a vector"),
    pytest.param("41x2x32,43x3x33,50x5x131,37x2x2049,35x4x2100,200x7x1000", id="dot products, in one band and more"),
    pytest.param("128x1x1,131x3x3,700x1x7,333x7x2,150x15x15,40000x2x3", id="points"),
])
def test_tuned_stays_inside_its_matrices(gpubench, sanitized, sizes):
    done = gpubench("verify", "matmul", "--backend=openmp", "--threads=1,3", "--variant=tuned", "--no-guards",
                    f"--size={sizes}", program=sanitized)
    assert " 0 failed, 0 skipped" in done.stdout
