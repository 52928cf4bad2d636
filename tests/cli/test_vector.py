"""The vector and transfer workloads."""

import numpy as np
import pytest


@pytest.mark.parametrize("layout", ["soa", "aos"])
@pytest.mark.parametrize("op", ["add", "multiply"])
def test_vector_matches_numpy(rows, tmp_path, op, layout):
    a, b = np.random.default_rng(7).standard_normal((2, 5, 203)).astype(np.float32)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    rows("vector", f"--op={op}", f"--layout={layout}", f"--input={tmp_path}/a.npy", f"--input={tmp_path}/b.npy",
         f"--output={tmp_path}/c.npy")
    assert np.array_equal(np.load(tmp_path / "c.npy"), a + b if op == "add" else a * b)


@pytest.mark.parametrize("a, b, op, name", [
    (np.array([1612345678123456789, -3]), np.array([2, -2**53]), "add", "i64"),
    (np.array([2_000_000_000, 5]), np.array([2_000_000_000, -7]), "multiply", "i64"),
    (np.uint32([4_000_000_000, 1]), np.int32([1, -2]), "add", "i64"),
    (np.int32([7, -3]), np.int32([2, 9]), "multiply", "i32"),
    (np.int32([2**24 + 1, 1]), np.float32([0.5, 2]), "add", "f64"),
    (np.float32([1e-30, -1e-30, np.inf, 3e38]), np.float32([1e-10, 1e-30, 0, 2]), "multiply", "f32"),
])
def test_users_values_stay_exact(rows, tmp_path, a, b, op, name):
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    found = rows("vector", f"--op={op}", f"--input={tmp_path}/a.npy", f"--input={tmp_path}/b.npy", "--no-ceilings",
                 f"--output={tmp_path}/c.npy")
    assert {(row["status"], row["type"]) for row in found} == {("ok", name)}
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), getattr(np, op)(a, b))


@pytest.mark.parametrize("name, kind, wider", [("i32", "int32", "i64"), ("i64", "int64", "f64")])
def test_integers_wrap_only_when_asked(rows, refused, tmp_path, name, kind, wider):
    half = np.iinfo(kind).max // 2 + 1
    np.save(tmp_path / "a.npy", np.array([1, half], kind))
    case = ["vector", f"--input={tmp_path}/a.npy", "--backend=cpu", "--variant=plain"]
    message = refused("run", *case)
    assert "c[1]" in message and f"--type={wider}" in message and f"--type={name}" in message
    for chosen, expected in (wider, 2 * half), (name, -2 * half):
        rows(*case, f"--type={chosen}", f"--output={tmp_path}/c.npy")
        assert np.load(tmp_path / "c.npy").tolist() == [2, expected]


def test_transfer_covers_each_direction_and_pair(gpubench, rows, backends):
    if "opencl" not in backends:
        pytest.skip("built without OpenCL")
    found = rows("transfer", "--backend=opencl", "--size=4K")
    assert {(row["params"][10:], row["variant"]) for row in found} == {("device", "copy")} | {
        (way, memory) for way in ("up", "down", "both") for memory in ("pinned", "pageable")}
    table = gpubench("run", "transfer", "--direction=peer", "--backend=opencl", "--device=all", "--size=8,64K",
                     "--rounds=1", "--no-ceilings", env={"POCL_DEVICES": "pthread pthread"}).stdout
    assert "peer=1 on opencl:0" in table and "peer=0 on opencl:1" in table and "no direct access" in table
