"""The sort on users' files and on its own inputs, with NumPy as the oracle."""

import re

import numpy as np
import pytest

KINDS = {"u32": "uint32", "i32": "int32", "f32": "float32", "u64": "uint64", "i64": "int64", "f64": "float64"}
WIDE_ISAS = ["avx2", "avx512"]


@pytest.fixture(name="sort_file")
def fixture_sort_file(rows, tmp_path):
    """Gives the rows, and the saved answer."""

    def sort_file(keys, *options):
        np.save(tmp_path / "in.npy", keys)
        found = rows("sort", f"--input={tmp_path}/in.npy", f"--output={tmp_path}/out.npy", *options)
        return found, np.load(tmp_path / "out.npy")

    return sort_file


@pytest.fixture(name="isa", params=WIDE_ISAS)
def fixture_isa(request, devices):
    """Each instruction set that has sorting networks, if this CPU runs it."""
    if devices["cpu"][0]["isa"] not in WIDE_ISAS[WIDE_ISAS.index(request.param):]:
        pytest.skip(f"this CPU has no {request.param}")
    return request.param


def random_keys(kind, count):
    """From the whole range, with many ties."""
    random = np.random.default_rng(4)
    keys = np.frombuffer(random.bytes(count * 8), kind)[:count]
    return random.choice(keys[np.isfinite(keys)], count)


@pytest.mark.parametrize("name", KINDS)
def test_keys_match_numpy(sort_file, backends, name, monkeypatch):
    # Without its optimiser, PoCL 6 aborts as it compiles these kernels.
    monkeypatch.delenv("POCL_EXTRA_BUILD_FLAGS", raising=False)
    keys = random_keys(KINDS[name], 50001)
    for backend in backends:
        found, answer = sort_file(keys, f"--backend={backend}", "--variant=tuned")
        assert [(row["status"], row["type"]) for row in found] == [("ok", name)]
        assert answer.dtype == keys.dtype and np.array_equal(answer, np.sort(keys))


@pytest.mark.parametrize("name", KINDS)
def test_pairs_match_a_stable_argsort(sort_file, name):
    keys = random_keys(KINDS[name], 3001)
    found, answer = sort_file(keys, "--op=pairs")
    assert {row["status"] for row in found} == {"ok"}
    assert np.array_equal(answer[:, 0], np.sort(keys))
    assert np.array_equal(answer[:, 1], np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_nans_zeros_and_infinities_are_saved_as_numpy_sorts_them(sort_file, kind):
    """A NaN that x86 computes has its sign bit set."""
    rising = np.array([0, np.finfo(kind).smallest_subnormal, 1, np.inf, np.nan], kind)
    keys = np.random.default_rng(5).permutation(np.concatenate([-rising, rising]).repeat(40))
    found, answer = sort_file(keys)
    assert all(row["status"] == "ok" or "both -0 and 0" in row["reason"] for row in found)
    assert found[0]["answer"].startswith("first=-inf")
    assert np.array_equal(answer, np.sort(keys), equal_nan=True)
    assert np.signbit(answer).sum() == np.signbit(keys).sum()
    _, pairs = sort_file(keys, "--op=pairs", "--backend=cpu", "--variant=tuned")
    assert np.array_equal(pairs[:, 1], np.argsort(keys, kind="stable"))
    assert pairs[:, 0].astype(kind).tobytes() == np.sort(keys, kind="stable").tobytes()


def test_floats_that_lie_close_together(sort_file):
    keys = np.random.default_rng(6).choice([-1e-20, 1e-20, 2e-20, 5e-20], 3000, p=[0.02, 0.02, 0.02, 0.94])
    found, answer = sort_file(keys, "--backend=cpu")
    assert all(row["status"] == "ok" or "library missing" in row["reason"] for row in found)
    assert np.array_equal(answer, np.sort(keys))


@pytest.mark.parametrize("name", KINDS)
def test_generated_inputs_have_their_distributions(rows, tmp_path, name):
    def generated(dist):
        rows("sort", f"--dist={dist}", f"--type={name}", "--op=pairs", "--size=2000", "--backend=cpu",
             "--variant=tuned", f"--output={tmp_path}/o.npy")
        answer = np.load(tmp_path / "o.npy")
        keys = answer[np.argsort(answer[:, 1]), 0]
        assert dist == "few" or np.array_equal(answer[:, 0], np.sort(keys))
        return keys

    rising, falling, uniform = generated("sorted"), generated("reversed"), generated("uniform")
    assert (rising[1:] > rising[:-1]).all() and (falling[1:] < falling[:-1]).all()
    assert (uniform.min() < 0) == (name[0] != "u") and len(set(uniform)) > 1990
    assert len(set(generated("equal"))) == 1
    assert len(set(generated("few").view("uint64"))) == 16
    assert np.median(generated("skewed")) < np.quantile(uniform, 0.1)
    zipf, nearly = generated("zipf"), generated("nearly")
    assert 0.1 < np.mean(zipf == 1) < 0.16 and 0.17 < np.mean(zipf > 2048) < 0.24 and zipf.min() == 1
    assert 0.2 < np.std(generated("normal")) / np.std(uniform) < 0.235
    assert 8 < np.sum(nearly[1:] < nearly[:-1]) < 35


def test_tuned_splits_buckets_larger_than_the_cache(gpubench, sanitized):
    """`verify` keeps to small sizes on CPUs, for the sake of OpenCL's slower rungs."""
    options = ["verify", "sort", "--backend=openmp", "--threads=3", "--variant=tuned", "--no-guards"]
    done = gpubench(*options, "--size=3001,40961,300007", "--dist=uniform,reversed,few,skewed,zipf",
                    "--type=f32,u64")
    assert " 0 failed, 0 skipped" in done.stdout
    done = gpubench(*options, "--size=40961", "--dist=uniform,few,skewed,zipf", "--type=f32,u64", program=sanitized)
    assert " 0 failed, 0 skipped" in done.stdout


@pytest.mark.parametrize("name", ["i32", "u64", "f32", "f64"])
@pytest.mark.parametrize("kind", ["1000 values", "log-normal", "far outliers"])
def test_sampled_splits_are_right_for_every_key(gpubench, tmp_path, name, kind):
    """A sample misses the rare keys, which must still find their places."""
    random = np.random.default_rng(2)
    keys = {"1000 values": random.choice(random.uniform(0, 2e9, 1000), 70001),
            "log-normal": np.minimum(random.lognormal(9, 3, 70001), 2e9),
            "far outliers": random.normal(1e6, 1e3, 70001)}[kind]
    keys[random.integers(0, len(keys), 9)] = random.uniform(0 if name == "u64" else -2e9, 2e9, 9)
    np.save(tmp_path / "keys.npy", keys.astype(KINDS[name]))
    gpubench("verify", "sort", f"--input={tmp_path}/keys.npy", "--variant=tuned", "--backend=openmp", "--threads=1,3",
             "--op=keys,pairs")


@pytest.mark.parametrize("name", ["u32", "u64"])
@pytest.mark.parametrize("count, top", [(2 ** 17, 2 ** 17), (2 ** 17, 2 ** 31), (2 ** 20 + 77, 2 ** 31)],
                         ids=["bins of one size", "few bins", "many bins"])
def test_splits_match_numpy_with_and_without_buffers(sort_file, name, count, top):
    keys = np.random.default_rng(top).choice(top, count, replace=False).astype(KINDS[name])
    options = ["--backend=openmp", "--threads=1,3", "--variant=tuned", "--max-memory=200M", "--no-ceilings"]
    for op, expected in ("keys", np.sort(keys)), ("pairs", np.stack([np.sort(keys), np.argsort(keys)], 1)):
        found, answer = sort_file(keys, f"--op={op}", *options)
        assert [row["status"] for row in found] == ["ok", "ok"]
        assert np.array_equal(answer, expected)


@pytest.mark.parametrize("name, first, last", [
    ("u32", 0, 2 ** 32), ("i32", -2 ** 31, 2 ** 31), ("u64", 0, 2 ** 64), ("f32", -2, -1),
    ("i64", -2 ** 63, 2 ** 63), ("f64", -2, -1)])
@pytest.mark.parametrize("repeats", [12, 40], ids=["tall columns", "columns that overflow"])
def test_even_keys_with_a_few_crowds_match_numpy(sort_file, name, first, last, repeats, isa):
    """The extreme keys are there too, which the table's empty cells must not be taken for."""
    random = np.random.default_rng(repeats)
    if name[0] == "f":
        keys = random.uniform(first, last, 5003).astype(KINDS[name])
        extremes = np.nextafter(*np.array([[first, last], [0, -np.inf]], KINDS[name]))
    else:
        keys = random.integers(first, last, 5003, KINDS[name])
        extremes = np.array([first, last - 1], KINDS[name])
    keys = random.permutation(np.concatenate([keys, np.repeat(keys[:5], repeats), np.repeat(extremes, repeats)]))
    found, answer = sort_file(keys, "--backend=cpu", "--variant=tuned", f"--isa={isa}")
    assert found[0]["status"] == "ok" and np.array_equal(answer, np.sort(keys))


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("count", [9001, 150001])
def test_crowded_keys_match_numpy(sort_file, name, count, isa):
    """Most keys are small, and many repeat, so bins overflow both in the cache and in a split."""
    random = np.random.default_rng(count)
    signs = random.choice([-1, 1], count) if name[0] != "u" else 1
    keys = (signs * np.floor(2 ** random.uniform(0, 30, count))).astype(KINDS[name])
    options = ["--backend=openmp", "--threads=1,3", "--variant=tuned", f"--isa={isa}"]
    found, answer = sort_file(keys, *options)
    assert [row["status"] for row in found] == ["ok", "ok"]
    assert np.array_equal(answer, np.sort(keys))
    found, answer = sort_file(keys, "--op=pairs", *options)
    assert [row["status"] for row in found] == ["ok", "ok"]
    assert np.array_equal(answer[:, 1], np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("name", ["u32", "i32", "i64", "f32"])
def test_small_numbers_are_counted_among_other_keys(sort_file, name):
    """Most keys are under the direct table's end, for floats as zeros. The rest lie at that end, and on both sides."""
    random = np.random.default_rng(1)
    small = random.integers(0, 1 if name == "f32" else 4100, 120000)
    keys = np.append(small, random.integers(0 if name == "u32" else -9000, 9000, 30000)).astype(KINDS[name])
    random.shuffle(keys)
    found, answer = sort_file(keys, "--backend=openmp", "--threads=1,3", "--variant=tuned")
    assert [row["status"] for row in found] == ["ok", "ok"]
    assert np.array_equal(answer, np.sort(keys))


@pytest.mark.parametrize("distinct", [2, 16, 17, 32, 33, 128, 129, 130, 300])
@pytest.mark.parametrize("spread", ["mixed", "in runs"])
def test_few_distinct_keys_around_the_limit_of_the_tally(sort_file, distinct, spread):
    """In runs, each thread sees only some of the keys."""
    random = np.random.default_rng(distinct)
    values = np.append(0, random.integers(-2**31, 2**31, distinct - 1)).astype("int32")
    keys = np.append(values.repeat(50000 // distinct), values[0])
    if spread == "mixed":
        random.shuffle(keys)
    found, answer = sort_file(keys, "--backend=openmp", "--threads=1,3", "--variant=tuned")
    assert [row["status"] for row in found] == ["ok", "ok"]
    assert np.array_equal(answer, np.sort(keys))


@pytest.mark.parametrize("text, name, expected", [
    ("3\n4000000000\n1\n", "u32", "1 3 4000000000"),
    ("3\n-4\n1\n", "i32", "-4 1 3"),
    ("5000000000\n2\n", "u64", "2 5000000000"),
    ("5000000000\n-9007199254740993\n", "i64", "-9007199254740993 5000000000"),
    ("18446744073709551615\n9223372036854775809\n", "u64", "9223372036854775809 18446744073709551615"),
    ("2.5\n-0.25\n", "f64", "-0.25 2.5"),
    ("1612345678.75\n1612345677.125\n1612345678.5\n", "f64", "1612345677.125 1612345678.5 1612345678.75"),
    ("nan\n1e300\n0.1\n-inf\n-0.0\n", "f64", "-inf -0.0 0.1 1e+300 nan"),
])
def test_text_in_and_out(rows, tmp_path, text, name, expected):
    found = rows("sort", "--input=-", "--backend=cpu", f"--output={tmp_path}/o.txt", stdin=text)
    assert {row["type"] for row in found} == {name}
    assert (tmp_path / "o.txt").read_text().split() == expected.split()


@pytest.mark.parametrize("keys, unfit", [([-1, 2**40], "u32"), ([2**63, 1], "i64"), ([0.5, 1e300], "f32")])
def test_a_refused_type_names_one_that_works(sort_file, refused, tmp_path, keys, unfit):
    keys = np.array(keys, "uint64" if unfit == "i64" else None)
    np.save(tmp_path / "in.npy", keys)
    advice = re.search(r"--type=\w+", refused("run", "sort", f"--input={tmp_path}/in.npy", f"--type={unfit}"))[0]
    assert np.array_equal(sort_file(keys, advice, "--backend=cpu", "--variant=tuned")[1], np.sort(keys))


@pytest.mark.parametrize("keys, option, cause", [
    (np.array([1j]), "--op=keys", "complex"),
    (np.array([1, 2]), "--dist=few", "--dist"),
])
def test_unfit_input_is_refused(refused, tmp_path, keys, option, cause):
    np.save(tmp_path / "in.npy", keys)
    assert cause in refused("run", "sort", f"--input={tmp_path}/in.npy", option)


def test_radix_carries_its_places_from_tile_to_tile(sort_file, backends):
    """There are at most 1024 blocks, so these small ones each take several tiles."""
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    keys = random_keys("int32", 70001)
    found, answer = sort_file(keys, "--op=pairs", "--backend=opencl", "--variant=radix", "--block=4", "--no-ceilings")
    assert [row["status"] for row in found] == ["ok"]
    assert np.array_equal(answer[:, 1], np.argsort(keys, kind="stable"))
