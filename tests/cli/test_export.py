"""export."""

import json
from pathlib import Path

import pytest

from results import HOSTILE, row, unmeasured, write

FIXTURE = Path(__file__).parents[1] / "data/results-format-1.csv"
ROWS = [row(), row(params="op=min"), row(cache="warm"), row(host="other"), unmeasured("wrong", "no", variant="k0")]


def exported(gpubench, path, form):
    return json.loads(gpubench("export", path, f"--format={form}").stdout, parse_constant=pytest.fail)


def test_google_has_a_row_per_round(gpubench, tmp_path):
    found = exported(gpubench, write(tmp_path / "r.csv", ROWS), "google")
    assert found["context"]["caches"] == [] and len(found["benchmarks"]) == 4 * 5
    first = found["benchmarks"][1]
    assert first["real_time"] == first["cpu_time"] == 1004000
    assert (first["time_unit"], first["run_type"], first["iterations"]) == ("ns", "iteration", 10)


def test_names_are_unique_and_stable(gpubench, tmp_path):
    action = exported(gpubench, write(tmp_path / "r.csv", ROWS), "github-action")
    bencher = exported(gpubench, tmp_path / "r.csv", "bencher")
    assert [item["name"] for item in action] == list(bencher) and len(bencher) == 4
    assert exported(gpubench, write(tmp_path / "one.csv", ROWS[1:2]), "github-action") == [
        {"name": "reduction/tuned/cuda:0/f32/1024/op=min/cold", "value": 1e6, "unit": "ns", "range": "± 10000"}]
    assert next(iter(bencher.values())) == {"latency": {"value": 1e6, "lower_value": 99e4, "upper_value": 101e4}}


def test_bencher_version_1_lists_each_case_with_its_measures(gpubench, tmp_path):
    old = exported(gpubench, write(tmp_path / "r.csv", ROWS), "bencher")
    assert exported(gpubench, tmp_path / "r.csv", "bencher-v1") == {name: [{"measures": old[name]}] for name in old}


def test_export_refuses_what_it_cannot_do(refused, tmp_path):
    assert "no ok row" in refused("export", write(tmp_path / "r.csv", ROWS[-1:]), "--format=google")
    assert "--format=google" in refused("export", FIXTURE, "--format=xml")


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(gpubench, tmp_path, name):
    cells = {"device": name, "host": name, "reason": name, "params": name, "unit": name, "library": name}
    path = write(tmp_path / "r.csv", [row(variant, size=size, elements=size, **cells) for size in (8, 64)
                                      for variant in ("tuned", name)] + [unmeasured("wrong", name, device=name)])
    assert name in exported(gpubench, path, "google")["benchmarks"][0]["label"]
    assert "<" not in gpubench("export", path, "--format=markdown").stdout
