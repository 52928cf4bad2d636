"""The gate and plots on Google Benchmark, hyperfine, and any program that prints rows."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = "--benchmark_filter=manual_time"


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def verdicts(done):
    """By the case's name, less its first part."""
    found = re.findall(r"^(\w+) +(?:google|hyperfine)/(.*?)/(?:wall-clock|manual-time)(\S*)", done.stdout, re.M)
    return {variant + rest: verdict for verdict, variant, rest in found}


def entry(name, time, unit="ns", **members):
    return {"name": name, "run_name": name, "real_time": time, "cpu_time": 1, "time_unit": unit, **members}


def google(*entries):
    return json.dumps({"context": {"num_cpus": 4}, "benchmarks": entries}, indent=1)


def hyperfine(times, **members):
    return json.dumps({"results": [{"command": "make", "times": times, "exit_codes": [0] * len(times), **members}]})


@pytest.fixture(name="real_google", scope="session")
def fixture_real_google(tmp_path_factory):
    """Built once for all the workers."""
    if not shutil.which("c++") or subprocess.run(["pkg-config", "--exists", "benchmark"], check=False).returncode:
        pytest.skip("needs libbenchmark-dev")
    base = tmp_path_factory.getbasetemp()
    program = (base.parent if base.name.startswith("popen-") else base) / "google_benchmark"
    subprocess.run(["flock", f"{program}.lock", "sh", "-c", '[ -e "$0" ] || c++ "$1" -o "$0" -lbenchmark -pthread',
                    program, ROOT / "tests/data/google_benchmark.cc"], check=True)
    return program


@pytest.fixture(name="side")
def fixture_side(real_google, tmp_path):
    """The real program under some settings, with a log of its arguments."""
    return lambda name, settings="": script(
        tmp_path / name, f'printf "%s\\n" "$*" >> "$0.log"; {settings} exec {real_google} "$@"')


@pytest.fixture(name="read")
def fixture_read(gpubench, sanitized, tmp_path):
    """The rows that a file becomes, as `ab` saves them."""

    def read(text, status=0):
        (tmp_path / "in.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        gpubench("ab", "--kind=csv", "cat", "cat", "--rounds=2", f"--save-old={tmp_path}/o.csv", "--",
                 tmp_path / "in.json", status=status, program=sanitized)
        with open(tmp_path / "o.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return rows[:len(rows) // 2]

    return read


@pytest.fixture(name="compare")
def fixture_compare(gpubench, tmp_path):
    def compare(old, new, status=0):
        (tmp_path / "old.json").write_text(old)
        (tmp_path / "new.json").write_text(new)
        return gpubench("compare", tmp_path / "old.json", tmp_path / "new.json", status=status)

    return compare


@pytest.mark.parametrize("old, new, verdict, status", [
    ("", "", "same", 0),
    ("", "SECONDS_EACH=1.1e-3", "slower", 1),
    ("", "SECONDS_EACH=0.8e-3", "faster", 0),
    ("SECONDS_EACH=1e-9", "SECONDS_EACH=2e-9", "slower", 1),
    ("", "FAULT=error", "error", 1),
    ("", "SECONDS_EACH=0", "missing", 1),
])
def test_ab_gates_google_benchmark(gpubench, side, old, new, verdict, status):
    done = gpubench("ab", "--kind=google", side("old", old), side("new", new), "--", MANUAL, status=status)
    assert verdicts(done) == {"changed<int (*)[2], a::b>/iterations=4": verdict, "steady/8/iterations=4": "same",
                              "steady/64/iterations=4": "same"}


def test_ab_narrows_google_benchmark_to_the_unsettled(gpubench, side, tmp_path):
    noisy = side("new", 'SECONDS_EACH=$((80 + $(wc -l < "$0.log") % 2 * 45))e-5')
    gpubench("ab", "--kind=google", side("old"), noisy, "--rounds=2", "--budget=600", f"--save-new={tmp_path}/n.csv",
             "--", MANUAL)
    saved = (tmp_path / "n.csv").read_text().splitlines()
    runs = len((tmp_path / "new.log").read_text().splitlines())
    assert runs > 2 and sum(",steady," in line for line in saved) == 4
    assert sum("changed<" in line for line in saved) == runs


def test_ab_needs_evidence_from_google_benchmark(gpubench, refused, side, real_google):
    old, broken = side("old"), side("broken", "FAULT=error")
    assert "NEW" in refused("ab", "--kind=google", old, side("new", "FAULT=crash"), status=1)
    assert "OLD" in refused("ab", "--kind=google", old, old, "--", "--no-such-flag", status=3)
    assert "Failed to match" in refused("ab", "--kind=google", old, old, "--", "--benchmark_filter=nothing")
    assert "must be a Google Benchmark" in refused("ab", "--kind=google", old, "true")
    assert "drop --benchmark_out" in refused("ab", "--kind=google", old, old, "--", "--benchmark_out=x")
    assert "--kind takes" in refused("ab", "--kind=catch", old, old)
    assert "two programs" in refused("ab", "--kind=google", real_google)
    done = gpubench("ab", "--kind=google", broken, old, "--", "--benchmark_filter=changed", status=3)
    assert "no times could be compared" in done.stdout


@pytest.mark.parametrize("options, rounds", [
    ([], 1),
    (["--benchmark_repetitions=3", "--benchmark_enable_random_interleaving=true"], 3),
    (["--benchmark_repetitions=3", "--benchmark_report_aggregates_only=true"], 1),
])
def test_real_google_json_becomes_rows(read, real_google, tmp_path, options, rounds):
    subprocess.run([real_google, f"--benchmark_out={tmp_path}/g.json", *options], check=True, capture_output=True)
    rows = {(row["variant"], row["size"]): row for row in read((tmp_path / "g.json").read_text())}
    assert len(rows) == 4
    steady, wall = rows["steady", "64"], rows["wall", "3"]
    assert (steady["backend"], steady["median_ns"], steady["rate"], steady["unit"]) == (
        "manual-time", "64000", "2", "GB/s")
    assert steady["rounds_ns"].split() == ["64000"] * rounds
    assert (wall["backend"], wall["params"], wall["threads"]) == ("wall-clock", "depth=5 iterations=100", "2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_google_units_skips_and_names(read, encoding):
    rows = read(google(*(entry(unit, 2, unit) for unit in ["ns", "us", "ms", "s"]),
                       entry("gpu", 5), entry("gpu", 0, skipped=True, skip_message="no card"),
                       entry('F/"NaN" é/size:7/-1/block:2/real_time', 1, odd=float("-inf"))).encode(encoding))
    assert [float(row["median_ns"]) for row in rows[:4]] == [2, 2e3, 2e6, 2e9]
    assert [rows[4][name] for name in ["status", "reason", "median_ns"]] == ["skipped", "no card", ""]
    assert [rows[5][name] for name in ["variant", "size", "params"]] == [
        'F/"NaN" é/real_time', "7", "arg_block=2 arg_size=-1"]


def test_compare_needs_a_history_for_a_small_change(compare):
    def run(time):
        return google(*(entry("sort/8", time + step) for step in range(5)))

    assert verdicts(compare(run(1000), run(1300))) == {"sort/8": "inconclusive"}
    assert verdicts(compare(run(1000), run(2000), status=1)) == {"sort/8": "slower"}
    assert verdicts(compare(run(1000) + run(1001) + run(1002), run(1300), status=1)) == {"sort/8": "slower"}


def test_compare_gates_hyperfine(compare):
    times = [0.1 + step % 7 * 1e-4 for step in range(40)]
    assert verdicts(compare(hyperfine(times), hyperfine(times[::-1]))) == {"make": "same"}
    assert verdicts(compare(hyperfine(times), hyperfine([2 * time for time in times]), status=1)) == {"make": "slower"}
    assert "a signal" in compare(hyperfine(times), hyperfine([0.1, 0.1], exit_codes=[0, None]), status=1).stdout
    assert "no times could be compared" in compare(hyperfine([0, 0]), hyperfine([0, 0]), status=3).stdout


def test_neighbouring_runs_share_a_round(read):
    [row] = read(hyperfine([step / 1e9 for step in range(1, 31)]))
    assert row["rounds_ns"] == "2 5 8 11 14 17 20 23 26 29"
    assert (row["median_ns"], row["min_ns"], row["samples"]) == ("15.5", "1", "30")


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="needs hyperfine")
def test_real_hyperfine_json_becomes_rows(read, tmp_path):
    subprocess.run(["hyperfine", "-N", "--runs=3", "--ignore-failure", "-L", "size", "1,2,30", "test {size} -lt 21",
                    f"--export-json={tmp_path}/h.json"], check=True, capture_output=True)
    text = (tmp_path / "h.json").read_text()
    rows = read(text, status=1)
    assert [(row["variant"], row["size"], row["status"]) for row in rows] == [
        ("test {size} -lt 21", size, status) for size, status in [("1", "ok"), ("2", "ok"), ("30", "error")]]
    assert float(rows[0]["median_ns"]) == pytest.approx(json.loads(text)["results"][0]["median"] * 1e9, rel=1e-5)
    assert rows[2]["reason"] == "3 of 3 runs failed, with exit code 1"


def test_plot_and_report_show_benchmarks_with_and_without_a_size(gpubench, tmp_path):
    path = tmp_path / "g.json"
    path.write_text(google(entry("BM_sort/8", 10, items_per_second=8e8), entry("BM_sort/64", 90, items_per_second=7e8),
                           entry("BM_plain", 40, bytes_per_second=1e9)))
    gpubench("plot", path, f"--output={tmp_path}/g.svg")
    gpubench("report", path, f"--output={tmp_path}/g.html")
    for name in ["g.svg", "g.html"]:
        assert "BM_sort" in (tmp_path / name).read_text() and "BM_plain" in (tmp_path / name).read_text()
    assert "3 cases were timed by another tool" in (tmp_path / "g.html").read_text()


@pytest.mark.parametrize("text, cause", [
    (google(entry("a", 1))[:-8], "cut off"),
    (google(entry("a", 1)) + "\ndone\n", "line 15 is not valid JSON"),
    ("warming up\n" + google(entry("a", 1)), "before its JSON, which starts on line 2"),
    (google(), "no benchmark"),
    (google(entry("a", 1, "min")), "time_unit of 'a'"),
    (google(entry("a", float("nan"))), "real_time of 'a'"),
    (google(entry("a", -1)), "real_time of 'a'"),
    (google({"name": "a"}), "run_name"),
    (hyperfine(["0.1"]), "times of 'make'"),
    (hyperfine([]), "times of 'make'"),
    ('{"results": [3]}', "no command"),
    ('{"traceEvents": []}', "neither"),
])
def test_bad_json_is_refused(refused, sanitized, tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    assert cause in refused("compare", tmp_path / "bad.json", tmp_path / "bad.json", program=sanitized)


def test_any_program_can_take_part(gpubench, refused, tmp_path):
    def side(name, cells):
        return script(tmp_path / name, f"""echo "$@" > "$0.log"
echo workload,variant,backend,size,status,median_ns
echo parser,mine,cpu,1000,{cells}""")

    old = side("old", "ok,5000")
    assert "pass: 1 same" in gpubench("ab", "--kind=csv", old, old, "--", "a", "--help").stdout
    assert (tmp_path / "old.log").read_text() == "a --help\n"
    assert "1 slower" in gpubench("ab", "--kind=csv", old, side("new", "ok,5500"), status=1).stdout
    assert "1 wrong" in gpubench("ab", "--kind=csv", old, side("new", "wrong,"), status=1).stdout
    assert "1 missing" in gpubench("ab", "--kind=csv", old, side("new", "ok,"), status=1).stdout
    assert "median_ns is 'soon'" in refused("ab", "--kind=csv", old, side("new", "ok,soon"))
    assert "gave no results" in refused("ab", "--kind=csv", old, "true")
    assert "1 slower" in gpubench("ab", old, side("new", "ok,5500"), "--", "parser", status=1).stdout
    assert (tmp_path / "old.log").read_text() == "run parser --rounds=1 --min-time=0.004 --no-ceilings --csv=-\n"


def test_the_manuals_script_takes_part(gpubench, tmp_path):
    body = re.search(r"```sh\n#!/bin/sh\n(.*?)```", (ROOT / "docs/gate.md").read_text(), re.S)[1]
    program = script(tmp_path / "bench.sh", body)
    done = gpubench("ab", "--kind=csv", program, program, "--threshold=1e6", "--budget=0", "--", ROOT / "README.md")
    assert "compress/gzip/cpu/" in done.stdout
