"""compare and ab: each verdict, with its exit code."""

import random
import statistics
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from results import HOSTILE, row, unmeasured, write

ROOT = Path(__file__).resolve().parents[2]
STEADY = row("k0")
REASONS = ["too slow: one run would take about 9 s; try --max-time=18", "needs 300 KiB of shared memory",
           "library missing", ""]


def rounds(*milliseconds, **cells):
    return row(nanoseconds=statistics.median(milliseconds) * 1e6,
               rounds_ns=" ".join(str(time * 1e6) for time in milliseconds), **cells)


def on_cpu(variant="tuned", nanoseconds=1e6, **cells):
    return row(variant, nanoseconds, **{"backend": "cpu", "device_kind": "cpu", "ceiling": 10, **cells})


@pytest.fixture(name="compare")
def fixture_compare(gpubench, tmp_path):
    def compare(base, new, *options, status=0):
        return gpubench("compare", write(tmp_path / "base.csv", base), write(tmp_path / "new.csv", new), *options,
                        status=status)

    return compare


def verdict_of(done, variant="tuned"):
    return next(line.split()[0] for line in done.stdout.splitlines() if f"/{variant}/" in line)


@pytest.mark.parametrize("base, new, verdict, status, strict_status", [
    (row(), row(), "same", 0, 0),
    (row(spread=0.3), row(spread=0.3), "same", 0, 0),
    (row(), row(nanoseconds=1.03e6), "same", 0, 0),
    (row(), row(nanoseconds=1.08e6), "slower", 1, 1),
    (row(), row(nanoseconds=0.5e6), "faster", 0, 0),
    (row(spread=0.3), row(nanoseconds=1.2e6, spread=0.3), "inconclusive", 0, 1),
    (rounds(1), rounds(1.5), "inconclusive", 0, 1),
    (rounds(1), rounds(2), "slower", 1, 1),
    (rounds(1, 1.1), rounds(40, 70), "slower", 1, 1),
    (rounds(1, 1, 1.01), rounds(1.3, 1.31, 20), "slower", 1, 1),
    (row(), rounds(1.2, 1.21, 50, 1.2, 1.19), "slower", 1, 1),
    (rounds(1, 1.01, 900, 1, 0.99), row(nanoseconds=1.5e6), "slower", 1, 1),
    (row(), rounds(0.5, 0.51, 0.5, 0.5, 0.49), "faster", 0, 0),
    (row(), rounds(1, 1.01, 50, 1, 0.99), "inconclusive", 0, 1),
    (row(nanoseconds=1000), row(nanoseconds=1150), "same", 0, 0),
    (row(), None, "missing", 1, 1),
    (None, row(), "new", 0, 0),
    (row(), unmeasured("wrong", "the sum is 3"), "wrong", 1, 1),
    (None, unmeasured("error", "launch refused"), "error", 1, 1),
    (unmeasured("wrong", "the sum is 3"), row(), "new", 0, 0),
    *((row(), unmeasured("skipped", reason), "missing", 1, 1) for reason in REASONS),
    *((unmeasured("skipped", reason), unmeasured("skipped", reason), "same", 0, 0) for reason in REASONS),
    (unmeasured("wrong", "the sum is 3"), unmeasured("skipped", "too slow"), "missing", 1, 1),
    (row(), unmeasured("ok", ""), "missing", 1, 1),
])
def test_verdicts_and_exit_codes(compare, base, new, verdict, status, strict_status):
    sides = [[STEADY] + ([case] if case else []) for case in (base, new)]
    assert verdict_of(compare(*sides, status=status)) == verdict
    compare(*sides, "--strict", status=strict_status)


def test_the_interval_is_students(compare):
    # Logs 0, 0.1 and 0.2 apart have a standard error of 0.0816 on 4 degrees of freedom, where t is 2.776.
    done = compare([row(rounds_ns="1000000 1105171 1221403")], [row(rounds_ns="2000000 2210342 2442806")], status=1)
    assert "2.000  1.594 to 2.509" in done.stdout


def test_an_outlier_does_not_set_the_ratio(compare):
    assert " 4.000 " in compare([row()], [rounds(4, 4, 4, 4, 80)], status=1).stdout
    compare([rounds(1)], [rounds(4)], "--threshold=400")


def test_a_pass_needs_a_settled_case(compare):
    noisy = [row(spread=0.3)], [row(nanoseconds=1.2e6, spread=0.3)]
    skipped = unmeasured("skipped", "library missing", variant="cub")
    for base, new in noisy, (noisy[0] + [skipped], noisy[1] + [skipped, STEADY]):
        done = compare(base, new)
        assert done.stdout.splitlines()[-1].startswith("no case was settled") and "--strict" in done.stderr
        assert "pass" not in done.stdout + done.stderr + compare(base, new, "--format=markdown").stdout
    assert compare(noisy[0] + [STEADY], noisy[1] + [STEADY]).stdout.splitlines()[-1].startswith("pass")


def test_nothing_to_compare_is_exit_3(compare):
    skipped, library = unmeasured("skipped", "too slow"), row("cub", library="CUB")
    for base, new, *options in (([skipped], [skipped]), ([skipped], [row()]),
                                ([row()], [skipped], "--allow-missing=*"), ([library], [library], "--relative")):
        done = compare(base, new, *options, status=3)
        assert "no times could be compared" in done.stderr and "pass" not in done.stdout


@pytest.mark.parametrize("base, new, verdict", [
    ([on_cpu()], [on_cpu(nanoseconds=1.2e6)], "slower"),
    ([on_cpu()], [on_cpu(nanoseconds=1.2e6, ceiling=8.5)], "inconclusive"),
    ([on_cpu()], [on_cpu(nanoseconds=2e6, ceiling=8.5)], "slower"),
    ([on_cpu()], [on_cpu(nanoseconds=3e6, ceiling=3.3)], "slower"),
    ([on_cpu(ceiling="")], [on_cpu(nanoseconds=1.2e6, ceiling="")], "inconclusive"),
    ([on_cpu(ceiling="")], [on_cpu(nanoseconds=2e6, ceiling="")], "slower"),
    ([on_cpu(ceiling=""), on_cpu("blas", ceiling="", library="BLAS")],
     [on_cpu(nanoseconds=1.2e6, ceiling=""), on_cpu("blas", ceiling="", library="BLAS")], "slower"),
    ([on_cpu(), on_cpu("blas", library="BLAS")],
     [on_cpu(nanoseconds=1.2e6), on_cpu("blas", 1.2e6, library="BLAS")], "inconclusive"),
    ([on_cpu(), on_cpu("blas", library="BLAS")],
     [on_cpu(nanoseconds=2e6), on_cpu("blas", 2e6, library="BLAS")], "slower"),
    ([on_cpu(library="BLAS"), on_cpu("plain")], [on_cpu(nanoseconds=1.2e6, library="BLAS"), on_cpu("plain")], "slower"),
    ([on_cpu(), on_cpu("blas", library="BLAS 1")],
     [on_cpu(nanoseconds=1.2e6), on_cpu("blas", 1.2e6, library="BLAS 2")], "slower"),
    ([on_cpu(), on_cpu("blas", library="BLAS")],
     [on_cpu(nanoseconds=1.5e6, ceiling=6), on_cpu("blas", library="BLAS", ceiling=6)], "slower"),
    ([on_cpu(nanoseconds=time, ceiling="") for time in (1e6, 1.01e6, 0.99e6)],
     [on_cpu(nanoseconds=1.2e6, ceiling="")], "slower"),
    ([on_cpu(nanoseconds=time, ceiling="") for time in (1e6, 1.15e6, 0.9e6)],
     [on_cpu(nanoseconds=1.25e6, ceiling="")], "inconclusive"),
    ([on_cpu(), on_cpu("plain")], [on_cpu(nanoseconds=1.2e6), on_cpu("plain", spread=0.1)], "inconclusive"),
    ([on_cpu()], [on_cpu(nanoseconds=1.3e6, rounds_ns="1300000 1301000 9000000 1299000 1302000")], "slower"),
], ids=["steady ceiling", "fallen ceiling", "past the ceiling's fall", "past any drift", "no witness",
        "large without a witness", "steady library", "slowed library", "all but the ceiling", "the library alone",
        "another library", "slowed probes", "steady history", "unsteady history",
        "another case swings", "its own outlier"])
def test_a_change_on_a_cpu_is_held_against_witnesses_of_drift(compare, base, new, verdict):
    assert verdict_of(compare(base, new, status=int(verdict == "slower"))) == verdict


def test_a_case_that_doubles_alone_is_slower_on_a_busy_cpu(compare):
    busy = [on_cpu("k0", size=size, rounds_ns="1000000 1001000 1900000 999000 1002000") for size in range(12)]
    compare(busy + [on_cpu()], busy + [on_cpu(nanoseconds=2e6)], status=1)
    compare(busy[:3] + [on_cpu()], busy[:3] + [on_cpu(nanoseconds=2e6)])
    compare(busy + [on_cpu(), on_cpu("plain")], busy + [on_cpu(nanoseconds=2e6), on_cpu("plain", 1.8e6)])


def test_many_noisy_cases_raise_no_alarm(compare):
    chance = random.Random(1)

    def side():
        return [row(size=size, rounds_ns=" ".join(str(chance.lognormvariate(14, 0.1)) for _ in range(5)))
                for size in range(2000)]

    assert "slower" not in compare(side(), side()).stdout


def test_a_busy_machine_excuses_as_much_as_it_swings(compare):
    calm = [row("k0", size=size) for size in range(12)]
    busy = [row("k0", spread=0.2, size=size) for size in range(2)] + calm[2:]
    compare(calm + [row()], calm + [row(nanoseconds=1.3e6)], status=1)
    assert "try ab" in compare(busy + [row()], calm + [row(nanoseconds=1.3e6)]).stdout
    assert "confirm with ab" in compare(busy + [row()], busy + [row(nanoseconds=2e6)], status=1).stdout


def test_thresholds_and_excuses_go_by_pattern(compare):
    base, new = [row(), STEADY, row("cub")], [row(nanoseconds=1.08e6), row("k0", 1.03e6)]
    compare(base, new, "--threshold=tuned=10%", "--allow-missing=cub")
    done = compare(base, new, "--threshold=reduction/t*=10", "--threshold=1", "--allow-missing=c*", status=1)
    assert (verdict_of(done), verdict_of(done, "k0")) == ("same", "slower")
    assert done.stdout.splitlines()[2].startswith("slower")


def test_what_cannot_be_compared_names_the_field(compare):
    assert "device is 'Card'" in compare([row()], [row(device="Other")], status=2).stderr
    assert "type is 'f32'" in compare([row()], [row(type="f64")], status=2).stderr
    assert "--threshold takes" in compare([row()], [row()], "--threshold=much", status=2).stderr
    compare([row()], [row(host="another runner")])


def test_relative_compares_across_machines(compare):
    base = [row(), row("cub", library="CUB"), row(workload="wordcount")]

    def other(tuned):
        return [row(nanoseconds=tuned, device="Old"), row("cub", 3e6, library="CUB", device="Old"),
                row(nanoseconds=9e6, workload="wordcount", device="Old")]

    assert "3 same" in compare(base, other(3e6), "--relative").stdout
    assert "1 slower" in compare(base, other(4e6), "--relative", status=1).stdout


def test_repeated_rows_are_pooled_and_hosts_kept_apart(compare):
    single = [[row(rounds_ns=time * scale) for time in (1e6, 1.01e6, 0.99e6, 1e6)] for scale in (1, 2)]
    done = compare(*single, status=1)
    assert "pooled" in done.stderr and "1 slower" in done.stdout
    done = compare([row(), row(host="b")], [row(), row(nanoseconds=2e6, host="b")], status=1)
    assert "1 slower, 1 same" in done.stdout


def test_spreadsheet_files_compare_as_clean_ones(gpubench, tmp_path):
    clean = write(tmp_path / "clean.csv", [row(nanoseconds=1234.5)])
    saved = write(tmp_path / "saved.csv", [{key.upper(): str(value).replace(".", ",")
                                            for key, value in reversed(row(nanoseconds=1234.5).items())}],
                  delimiter=";", encoding="utf-16")
    assert gpubench("compare", clean, saved).stdout == gpubench("compare", clean, clean).stdout
    fixture = ROOT / "tests/data/results-format-1.csv"
    assert "same" in gpubench("compare", fixture, fixture, status=1).stdout


def test_a_cut_line_is_a_missing_case_and_an_empty_file_is_refused(gpubench, refused, tmp_path):
    whole = write(tmp_path / "whole.csv", [STEADY, row()])
    (tmp_path / "cut.csv").write_text(whole.read_text()[:-40])
    done = gpubench("compare", whole, tmp_path / "cut.csv", status=1)
    assert "cut off" in done.stderr and verdict_of(done) == "missing"
    (tmp_path / "empty.csv").touch()
    assert "is empty" in refused("compare", whole, tmp_path / "empty.csv")
    assert "newer" in refused("compare", whole, write(tmp_path / "newer.csv", [row(format=2)]))


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(compare, name):
    sides = [row(name, device=name)], [row(name, 2e6, device=name)]
    suite = ElementTree.fromstring(compare(*sides, "--format=junit", status=1).stdout).find("testsuite")
    assert suite.get("failures") == "1" and name in suite.find("testcase").get("name")
    markdown = compare(*sides, "--format=markdown", status=1).stdout
    bare = markdown.replace("\\`", "").replace("\\|", "")
    assert "<" not in bare and "`" not in bare and bare.splitlines()[-1].count("|") == 8


def stand_in(path, body):
    """A program that prints a results file, and logs its arguments."""
    path.write_text(f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from results import row, unmeasured, write
print(*sys.argv[1:], file=open(sys.argv[0] + ".log", "a"))
{body}
""")
    path.chmod(0o755)
    return path


def timed(path, nanoseconds):
    return stand_in(path, f"write('/dev/stdout', [row('k0'), row(nanoseconds={nanoseconds})])")


def test_ab_catches_a_slowdown_and_passes_a_speed_up(gpubench, tmp_path):
    old, slow = timed(tmp_path / "old", "1e6"), timed(tmp_path / "slow", "1.2e6")
    done = gpubench("ab", old, slow, f"--save-old={tmp_path}/o.csv", f"--save-new={tmp_path}/n.csv", "--",
                    "reduction", "--size=1024", status=1)
    assert verdict_of(done) == "slower"
    assert verdict_of(gpubench("compare", tmp_path / "o.csv", tmp_path / "n.csv", status=1)) == "slower"
    assert verdict_of(gpubench("ab", slow, old, "--", "reduction")) == "faster"
    assert (tmp_path / "old.log").read_text().startswith("run reduction --size=1024 ")


@pytest.mark.parametrize("case, verdict", [
    *((f"[unmeasured('skipped', {reason!r})]", "missing") for reason in REASONS[:2]),
    ("[unmeasured('skipped', 'too slow') if turn == 2 else row()]", "missing"),
    ("[row()] * (turn != 2)", "missing"),
    ("[row(nanoseconds=90e6 if turn == 2 else 1.4e6)]", "slower"),
])
def test_ab_fails_a_case_that_stops_running_or_is_always_slower(gpubench, tmp_path, case, verdict):
    new = stand_in(tmp_path / "new", f"""turn = len(open(sys.argv[0] + '.log').readlines())
write('/dev/stdout', [row('k0')] + {case})""")
    assert verdict_of(gpubench("ab", timed(tmp_path / "old", "1e6"), new, "--budget=0", "--", "all",
                               status=1)) == verdict


def test_ab_fails_a_real_program_that_can_run_nothing(gpubench, build, tmp_path):
    program = build / "gpubench"
    new = stand_in(tmp_path / "new", f"import os; os.execv({str(program)!r}, [*sys.argv, '--max-memory=1K'])")
    done = gpubench("ab", program, new, "--rounds=2", "--", "sort", "--backend=cpu", "--variant=tuned",
                    "--size=100000", status=1)
    assert verdict_of(done) == "missing"


def test_ab_gives_further_rounds_to_inconclusive_cases(gpubench, tmp_path):
    old = timed(tmp_path / "old", "1e6")
    noisy = timed(tmp_path / "noisy", "1e6 * [0.8, 1.25][len(open(sys.argv[0] + '.log').readlines()) % 2]")
    gpubench("ab", old, noisy, "--budget=0", "--strict", "--", "reduction", status=1)
    assert len((tmp_path / "old.log").read_text().splitlines()) == 5
    gpubench("ab", old, noisy, "--budget=600", "--rounds=2", "--", "reduction")
    last = (tmp_path / "old.log").read_text().splitlines()[-1]
    assert "--only=" in last and "," not in last


def test_ab_on_the_real_program_narrows_its_runs(gpubench, build, rows, tmp_path):
    program, case = build / "gpubench", ["wordcount", "--backend=cpu", "--size=1000,2000"]
    assert gpubench("ab", program, program, "--budget=0", "--threshold=1e6", "--", *case).stdout.count("/cpu:0/") == 4

    def spy(name, times):
        return stand_in(tmp_path / name, f"""import csv, io, subprocess
found = list(csv.DictReader(io.StringIO(subprocess.check_output([{str(program)!r}, *sys.argv[1:]], text=True))))
time = {times}[len(open(sys.argv[0] + ".log").readlines()) % 2]
write("/dev/stdout", [dict(case, median_ns=time if case["size"] == "2000" else 1e6) for case in found])""")

    gpubench("ab", spy("old", [1e6, 1e6]), spy("new", [0.94e6, 1.06e6]), "--budget=600", "--", *case)
    only = (tmp_path / "new.log").read_text().split()[-1]
    assert {found["size"] for found in rows(*case, only)} == {"2000"}


@pytest.mark.parametrize("body, status, cause", [
    ("import os; os.abort()", 1, "NEW"),
    ("sys.exit(print('gpubench: cuda is missing', file=sys.stderr) or 3)", 3, "cuda is missing"),
    ("sys.exit(print('gpubench: unknown workload', file=sys.stderr) or 2)", 2, "unknown workload"),
    ("write('/dev/stdout', [row('k0'), row()]); sys.exit(1)", 1, "no full results"),
    ("write('/dev/stdout', [row('k0'), row()]); sys.exit(3)", 3, "no full results"),
    ("print('hello')", 2, "must be a gpubench"),
    ("write('/dev/stdout', [row('k0'), unmeasured('wrong', 'bad sum')]); sys.exit(1)", 1, "wrong"),
])
def test_ab_tells_how_a_program_failed(gpubench, tmp_path, body, status, cause):
    done = gpubench("ab", timed(tmp_path / "old", "1e6"), stand_in(tmp_path / "new", body), "--", "all", status=status)
    assert cause in done.stderr


def test_ab_refuses_bad_usage(refused, build):
    program = build / "gpubench"
    assert "two programs" in refused("ab", program, "--", "reduction", "sort")
    assert "drop --csv" in refused("ab", program, program, "--", "reduction", "--csv=r.csv")
    assert "cannot run" in refused("ab", "/nowhere", "/nowhere", "--", "reduction")


def test_the_rate_script_can_still_slow_its_kernels(gpubench, tmp_path):
    gpubench("slow", tmp_path / "copy", program=ROOT / "scripts/gate_rates.py")
    assert "again" in (tmp_path / "copy/bench/wordcount/cpu.c").read_text()


def test_the_rate_script_counts_alarms_and_catches(gpubench, build, tmp_path):
    for name, time in [("000-0", 1e6), ("001-0", 1e6), ("002-20", 1.2e6), ("003-0", 1.1e6)]:
        write(tmp_path / f"{name}.csv", [on_cpu("plain", time, workload="wordcount")])
    lines = gpubench("cpu", build / "gpubench", "unused", "--gate=compare", "--same=2", "--slowed=1",
                     f"--keep={tmp_path}", program=ROOT / "scripts/gate_rates.py").stdout.splitlines()
    assert lines[:4] == ["compare: 1 false alarms in 2", "compare: 1 of 1 slowdowns caught, of 20.0%",
                         "compare, without ceilings: 0 false alarms in 2",
                         "compare, without ceilings: 0 of 1 slowdowns caught, of 20.0%"]


def test_a_case_is_missing_its_time_only_if_it_had_one(compare):
    untimed = unmeasured("ok", "")
    assert verdict_of(compare([STEADY, untimed], [STEADY, untimed], "--strict")) == "same"
    assert verdict_of(compare([STEADY, row()], [STEADY, untimed], status=1)) == "missing"
    compare([untimed], [untimed], status=3)
