"""The reduction on users' files, with NumPy as the oracle."""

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


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("first", [1e6, 0])
def test_variance_is_stable_far_from_zero(rows, saved, kind, first):
    values = np.random.default_rng(2).normal(1e6, 1, 200000).astype(kind)
    values[0] = first
    for row in rows("reduction", saved(values), "--op=variance"):
        assert value_of(row) == pytest.approx(np.var(values.astype("longdouble")), rel=1e-6)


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
