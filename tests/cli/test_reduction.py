"""The reduction on users' files, with NumPy as the oracle."""

import statistics
from fractions import Fraction

import numpy as np
import pytest

ORACLES = {"sum": np.sum, "min": np.min, "max": np.max, "mean": np.mean, "variance": np.var,
           "dot": lambda values: values @ values}


def value_of(row):
    return float(row["answer"].partition("=")[2])


@pytest.fixture(name="saved")
def fixture_saved(tmp_path):
    def saved(values, name="in.npy"):
        np.save(tmp_path / name, values)
        return f"--input={tmp_path / name}"

    return saved


@pytest.mark.parametrize("kind, name, tolerance", [("int32", "i32", 1e-14), ("float32", "f32", 1e-6),
                                                   ("float64", "f64", 1e-13)])
def test_every_op_matches_numpy(rows, saved, backends, kind, name, tolerance):
    values = np.random.default_rng(1).normal(300, 1000, 70001).astype(kind)
    found = rows("reduction", saved(values), "--op=all")
    assert {row["backend"] for row in found} == set(backends)
    assert {row["answer"].partition("=")[0] for row in found} == set(ORACLES)
    for row in found:
        assert (row["status"], row["type"], row["size"]) == ("ok", name, "70001")
        expected = ORACLES[row["answer"].partition("=")[0]](values.astype("float64"))
        assert value_of(row) == pytest.approx(expected, rel=tolerance)


def test_integers_are_summed_in_64_bits(rows, saved):
    found = rows("reduction", saved(np.full(5001, -2**31, "int32")))
    assert {row["answer"] for row in found} == {f"sum={-5001 * 2**31}"}


def test_large_integers_keep_every_digit(rows, tmp_path):
    stamps = [1699999999123456789, 1700000000768234999, 1700000000768234998]
    for op, oracle in (("max", max), ("min", min), ("sum", sum)):
        found = rows("reduction", "--input=-", f"--op={op}", f"--output={tmp_path}/o.txt", "--no-ceilings",
                     stdin="".join(f"{stamp}\n" for stamp in stamps))
        assert {(row["type"], row["answer"]) for row in found} == {("i64", f"{op}={oracle(stamps)}")}
        assert (tmp_path / "o.txt").read_text() == f"{oracle(stamps)}\n"


def in_every_way(rows, *args):
    """The rows of each rung, and of the tuned ones in chunks."""
    found = rows("reduction", *args, "--no-ceilings")
    return found + rows("reduction", *args, "--no-ceilings", "--variant=tuned", "--pipeline", "--chunk=4K")


@pytest.mark.parametrize("values", [
    [1700000000768234999 + step % 7 for step in range(3001)],
    [2**63 - 1] * 1500 + [-2**63] * 1500 + [1],
    [0] + [2**63 - 1] * 3000,
], ids=["close", "cancelling", "outlier"])
def test_mean_and_variance_of_huge_integers(rows, saved, values):
    for row in in_every_way(rows, saved(np.array(values, "int64")), "--op=mean,variance"):
        if row["answer"].startswith("mean"):
            assert value_of(row) == float(Fraction(sum(values), len(values)))
        else:
            assert value_of(row) == pytest.approx(float(statistics.pvariance(map(Fraction, values))), rel=1e-12)


def test_an_integer_sum_is_exact_or_refused(rows, refused, saved):
    wraps_on_the_way = saved(np.array([2**62 + 1] * 1000 + [-2**62] * 1000))
    assert {row["answer"] for row in in_every_way(rows, wraps_on_the_way)} == {"sum=1000"}
    too_large = saved(np.full(4, 2**62))
    assert "--type=f64" in refused("run", "reduction", too_large)
    assert value_of(rows("reduction", too_large, "--type=f64", "--backend=cpu")[0]) == 2**64


def with_zeros(values, *places):
    values[list(places)] = 0
    return values


NOISE = np.random.default_rng(2).standard_normal(20001)
AWKWARD = {
    "zero ends": with_zeros(1e6 + NOISE, 0, 10000, -1),
    "outliers throughout": with_zeros(1e6 + NOISE, *range(0, 20001, 512)),
    "sorted": np.sort(NOISE),
    "far from zero": 1e15 + NOISE,
    "constant": np.full(20001, 0.1),
    "periodic": np.tile([0.1, 0.7, -0.8], 6667),
    "wide": NOISE * 10.0 ** np.linspace(15, -15, 20001),
    "tiny": NOISE * 1e-41,
}


@pytest.mark.parametrize("kind, tolerance", [("float32", 1e-6), ("float64", 1e-12)])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_passes_and_its_variance_is_stable(rows, saved, name, kind, tolerance):
    values = AWKWARD[name].astype(kind)
    expected = np.var(values.astype("longdouble") - np.median(values)).astype(kind)
    for row in in_every_way(rows, saved(values), "--op=sum,variance,dot", "--variant=plain,k2,k6,tuned",
                            "--max-time=0.005"):
        assert row["status"] == "ok"
        if row["answer"].startswith("variance"):
            assert value_of(row) == pytest.approx(expected, rel=tolerance, abs=0)


@pytest.mark.parametrize("kind, offset", [("int32", 0), ("int32", 10**9), ("int64", 10**18), ("float64", 10**9)])
def test_a_plain_loops_drift_over_few_distinct_values_is_allowed(rows, saved, kind, offset):
    ratings = np.random.default_rng(3).integers(1, 4, 1000003)
    found = rows("reduction", saved((ratings + offset).astype(kind)), "--op=variance", "--backend=cpu", "--no-ceilings")
    assert [row["status"] for row in found] == ["ok", "ok"]
    assert [value_of(row) for row in found] == pytest.approx([np.var(ratings)] * 2, rel=1e-10)


def test_an_infinity_can_be_the_extreme(rows, saved):
    found = rows("reduction", saved(np.array([1, -np.inf, 2])), "--op=min,max", "--no-ceilings")
    assert {row["answer"] for row in found} == {"min=-inf", "max=2"}


def test_dot_of_two_files_and_the_saved_answer(rows, saved, tmp_path):
    left, right = np.arange(1000), np.arange(1000)[::-1] - 7
    found = rows("reduction", saved(left), saved(right, "b.npy"), "--op=dot", f"--output={tmp_path}/o.npy")
    assert {row["answer"] for row in found} == {f"dot={left @ right}"}
    assert np.load(tmp_path / "o.npy") == left @ right


def test_tuned_repeats_bit_for_bit(rows):
    runs = [[row["answer"] for row in rows("reduction", "--variant=tuned", "--type=f32,f64", "--size=1000003")]
            for _ in range(3)]
    assert runs[0] == runs[1] == runs[2] and all(runs[0])


def test_text_columns(rows):
    sheet = "\ufeffcity;rain\r\nOslo;1,5\r\nBern;15,5\r\n"
    found = rows("reduction", "--input=-", "--column=rain", "--backend=cpu", stdin=sheet)
    assert {(row["answer"], row["type"]) for row in found} == {("sum=17", "f64")}
    assert rows("reduction", "--input=-", "--backend=cpu", stdin="3\n14\n")[0]["type"] == "i32"


def test_shmoo_sweeps_prefixes_of_the_input(rows, saved):
    found = rows("reduction", saved(np.ones(3000, "int32")), "--shmoo", "--backend=cpu", "--variant=tuned")
    assert [row["answer"] for row in found] == ["sum=1024", "sum=2048", "sum=3000"]


def test_no_elements(rows):
    found = rows("reduction", "--size=0", "--op=sum,min", "--variant=tuned")
    assert {(row["status"], row["answer"]) for row in found} == {("ok", "sum=0"), ("skipped", "")}


@pytest.mark.parametrize("values, option, cause", [
    (np.array([1, np.nan]), "--op=min", "number 2 of the input is nan"),
    (np.array([1, np.inf]), "--op=sum", "number 2 of the input is inf"),
    (np.array([3e38, 3e38], "float32"), "--op=sum", "--type=f64"),
    (np.full(9, 2**31 - 1, "int32"), "--op=dot", "overflows 64 bits"),
    (np.array([1j]), "--op=sum", "complex"),
    (np.array([0.5]), "--type=i32", "0.5"),
])
def test_input_without_a_checkable_answer_is_refused(refused, saved, values, option, cause):
    assert cause in refused("run", "reduction", saved(values), option)


@pytest.mark.parametrize("workload_name", ["reduction", "vector"])
def test_integers_are_rounded_only_when_asked(rows, refused, saved, workload_name):
    case = [workload_name, "--backend=cpu", "--variant=plain"]
    assert rows(*case, saved(np.array([2**63, 3], "uint64")))[0]["type"] == "f64"
    for files in ([saved(np.array([3, 2**63 + 1], "uint64"))],
                  [saved(np.array([0.5, 2]), "a.npy"), saved(np.array([3, -2**53 - 1]), "b.npy")]):
        ops = ["--op=dot"] if workload_name == "reduction" else []
        message = refused("run", *case, *files, *ops)
        assert "number 2 of" in message and "--type=f64" in message
        assert rows(*case, *files, *ops, "--type=f64")[0]["status"] == "ok"
