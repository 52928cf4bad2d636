"""`gpubench table`, and speed-ups over an --against row."""

import csv
import html
import io
import math
import re
import sys

import pytest
from conftest import BRIEF, ROOT
from results import HOSTILE, row, unmeasured, write

CPU = {"backend": "cpu", "device": "Chip", "cache": "warm"}
OPENMP = {**CPU, "backend": "openmp"}


@pytest.fixture(name="table")
def fixture_table(gpubench, tmp_path):
    def table(rows, *options, status=0):
        names = {name: "" for one in rows for name in one}
        return gpubench("table", write(tmp_path / "r.csv", [names | one for one in rows]), *options, status=status)

    return table


@pytest.fixture(name="speedups")
def fixture_speedups(table):
    """Each row's speed-up, or None; in the order of `place`."""

    def speedups(rows, against, *options):
        rows = [one | {"error": place} for place, one in enumerate(rows)]
        text = table(rows, f"--against={against}", "--rows=error", "--format=csv", *options).stdout
        found = {int(one["error"]): one["speedup"] for one in csv.DictReader(io.StringIO(text))}
        return [float(found[place]) if found.get(place) else None for place in range(len(rows))]

    return speedups


def test_it_prints_runs_table_again(gpubench, tmp_path):
    live = gpubench("run", "reduction", "--backend=cpu", "--size=1000,2^12", "--against=plain", "--no-ceilings", *BRIEF,
                    f"--csv={tmp_path}/r.csv").stdout
    stored = gpubench("table", tmp_path / "r.csv", "--against=plain").stdout
    assert live.splitlines()[0] == stored.splitlines()[0] and "vs plain" in live
    first, second = ([line.split()[:2] for line in text.splitlines()[1:6]] for text in (live, stored))
    assert first == second


def test_run_waits_for_a_row_of_a_later_backend(gpubench, refused, backends):
    if "openmp" not in backends:
        pytest.skip("needs OpenMP")
    run = ["run", "vector", "--backend=cpu,openmp", "--size=1000", "--no-ceilings", *BRIEF]
    on_cpu = gpubench(*run, "--against=openmp/plain").stdout.split("\n\n")[0]
    assert re.search(r"^1000  plain .*\dx", on_cpu, re.M) and "over the same variant on openmp:0" in on_cpu
    assert "plain, tuned" in refused(*run, "--against=k0") and "--csv=-" in refused(*run, "--against=plain", "--csv=-")


@pytest.mark.parametrize("times, shown", [(2, "0.50x"), (50, "0.020x"), (4000, "0.00025x")])
def test_a_small_speedup_keeps_two_digits(table, times, shown):
    assert f" {shown} " in table([row("k0", 1e6), row("k1", times * 1e6)], "--against=k0").stdout


def test_a_ladder_has_steps_and_speedups_with_margins(table):
    times = {"k0": 12e6, "k1": 6e6, "k2": 2e6}
    text = table([row(name, time) for name, time in times.items()] + [row("cub", 1e6, library="CUB")], "--against=k0")
    assert [re.findall(r"([\d.]+)x", line) for line in text.stdout.splitlines()[2:6]] == [
        ["1.00", "0.083"], ["2.00", "2.00", "0.17"], ["3.00", "6.00", "0.50"], ["12.0", "1.00"]]
    assert "6.00x ±0.0" in text.stdout


def test_a_step_passes_over_a_step_back_in_any_order(table):
    times = {"tuned": 1e6, "roundtrip": 180e6, "stockham": 4e6}
    text = table([row(name, time, workload="fft", backend="opencl") for name, time in times.items()], "--value=step")
    assert re.search(r"^tuned +4.00x", text.stdout, re.M)


def test_a_speedup_is_for_the_same_problem_and_device(speedups):
    rows = [row("k0", 8e6), row(), row("k0", 6e6, size=2048), row(size=2048), row(type="f64"), row(params="op=max"),
            row(**CPU), row(host="other"), row(params="TILE=8 isa=sm75", block=64), row(cache="warm")]
    assert speedups(rows, "k0") == [1, 8, 1, 6, None, None, None, None, 8, None]
    assert speedups(rows, "k0", "--where=variant=tuned")[:2] == [None, 8]


def test_a_failed_row_is_not_replaced_by_another(speedups):
    rows = [row("k0", 8e6, block=64), unmeasured("wrong", "bad", variant="k0", block=128),
            row(block=64), row(block=128)]
    assert speedups(rows, "k0") == [1, None, 8, None]


def test_across_backends_threads_and_libraries(speedups):
    rows = [row("plain", 64e6, **CPU), row("plain", 32e6, threads=2, **OPENMP), row("plain", 16e6, threads=4, **OPENMP),
            row(), row("cub", 2e6, library="CUB"), row("other", 4e6, library="Other")]
    assert speedups(rows, "cpu/plain") == [1, 2, 4, 64, 32, 16]
    assert speedups(rows, "openmp/plain") == [0.25, 1, 1, 16, 8, 4]
    assert speedups(rows, "openmp/plain/threads=2") == [0.5, 1, 2, 32, 16, 8]
    assert speedups(rows, "threads=2") == [None, 1, 2, None, None, None]
    assert speedups(rows, "library") == [None, None, None, 2, 1, 0.5]


def test_a_default_setting_can_be_named(speedups):
    assert speedups([row(nanoseconds=3e6), row(params="op=max")], "op=sum") == [1, 3]


def test_runs_in_one_file_pair_up_in_their_order(speedups):
    assert speedups([row("k0", 2e6), row(), row("k0", 5e6), row()], "k0") == [1, 2, 1, 5]


def test_machines_compare_by_a_geometric_mean(table):
    def machine(host, device, threads, times):
        return [row(nanoseconds=time, size=size, host=host, threads=threads, **OPENMP | {"device": device})
                for size, time in enumerate(times, 1)]

    rows = machine("a", "Old", 8, [8e6, 8e6, 1e6]) + machine("b", "New", 64, [4e6, 1e6])
    rows += [row(workload="sort", host="b")]
    assert re.search(r"over a: Old, on openmp\n.*\nb: New +reduction +2 +4.00x ±0.0\d +2.00x +8.00x\n$",
                     table(rows).stdout)
    assert re.search(r"\na: Old +reduction +2 +0.25x", table(rows, "--against=host=b").stdout)
    pivot = table(rows, "--against=host=a", "--rows=workload", "--columns=host", "--format=csv").stdout
    [line] = csv.DictReader(io.StringIO(pivot))
    assert (line["workload"], line["a"], line["b"]) == ("reduction", "1", "4")


def test_a_pivot_sorts_numbers_and_marks_what_is_missing(table):
    rows = [row(nanoseconds=time, threads=threads, pipeline=mode, **OPENMP)
            for threads, mode, time in [(16, "off", 2e6), (2, "off", 8e6), (2, "on", 7e6), (4, "on", 1e3)]]
    rows.append(unmeasured("wrong", "bad", threads=16, pipeline="on", **OPENMP))
    assert table(rows, "--rows=threads", "--columns=pipeline", "--format=markdown").stdout.splitlines()[2:] == [
        "| threads | off | on |", "| ---: | ---: | ---: |", "| 2 | 8.00 ms | 7.00 ms |", "| 4 |  | 1.00 us |",
        "| 16 | 2.00 ms | wrong |"]


def test_a_pivot_never_mixes_the_times_of_unlike_cases(table):
    rows = [row(name, time, size=size) for name in ("k0", "k1") for size, time in [(1, 1e6), (2, 4e6)]]
    assert table(rows, "--rows=variant", "--format=csv").stdout.splitlines()[:3] == [
        "variant,size,median_ns", "k0,1,1000000", "k0,2,4000000"]
    text = table(rows, "--rows=variant", "--summary=mean,highest,count").stdout
    assert re.search(r"^k0 +2.00 ms +4.00 ms at 2 +2$", text, re.M) and "geometric" in text


def test_a_device_groups_figures_agree_with_the_rows(gpubench):
    path = ROOT / "tests/data/split.csv"
    text = gpubench("table", path, "--where=split=cuda:0+openmp").stdout
    assert re.search(r"4.28 ms .* 1.24x +84% +35% +65%", text) and re.search(r"4.38 ms .* 1.04x +- +100% +0%", text)


def test_a_pivot_has_shares_as_percentages_and_csv_as_numbers(gpubench):
    pivot = ["table", ROOT / "tests/data/split.csv", "--rows=workload,split", "--value=shares"]
    assert " 35% 65%\n" in gpubench(*pivot).stdout and ",0.3483 0.6517\n" in gpubench(*pivot, "--format=csv").stdout


def split_row(devices, nanoseconds, more="", **cells):
    return row(nanoseconds=nanoseconds, backend="split", params=f"{more}split={devices}", **cells)


TRIED = {"speedup": 2, "efficiency": 1.5, "shares": "0.75 0.25"}  # trials of 4 ms and 12 ms, for a group's 2 ms
CARD, CORES = split_row("cuda:0", 3e6, "streams=2 "), split_row("openmp", 8e6, threads=4)


@pytest.mark.parametrize("alone, stored, figures", [
    ([], TRIED, [2, 1.5]),
    ([CARD], TRIED, [1.5, 1.2]),
    ([CORES], TRIED, [2, 4 / 3]),
    ([CARD, CORES], TRIED, [1.5, 12 / 11]),
    ([CARD | {"size": 1}, CARD | {"host": "other"}, split_row("cuda:0", 1e6), CORES | {"threads": 2},
      CORES | {"status": "wrong"}], TRIED, [2, 1.5]),
    ([CARD, CORES], {"speedup": "", "efficiency": "", "shares": "0.5 0.5"}, [1.5, 12 / 11]),
    ([CARD], {"speedup": "", "efficiency": "", "shares": "0.5 0.5"}, []),
])
def test_a_device_without_a_row_of_the_same_case_keeps_its_trial(table, alone, stored, figures):
    rows = [split_row("cuda:0+openmp", 2e6, "streams=2 ", threads=4, **stored)]
    rows += [one | {"speedup": 1} for one in alone]
    text = table(rows, "--rows=split", "--value=time,speedup,efficiency", "--format=csv").stdout
    [group] = [line for line in csv.DictReader(io.StringIO(text)) if line["split"] == "cuda:0+openmp"]
    assert [float(group[name]) for name in ("speedup", "efficiency") if group[name]] == pytest.approx(figures)


def test_a_repeat_hides_no_failure(table):
    done = table([unmeasured("wrong", "bad"), row()])
    assert "wrong: bad" in done.stdout and "1 row repeats" in done.stderr


def test_a_node_check_is_no_ladder(table):
    tests = [row("read", workload="check"), row("copy", 2e6, workload="check")]
    assert "gpubench check" in table(tests, status=2).stderr and "copy" in table(tests, "--rows=variant").stdout


def test_a_pivot_has_a_checks_timeline_only_if_it_needs_it(gpubench):
    pivot = ["table", ROOT / "results/h100/burn-in.csv", "--rows=variant"]
    done = gpubench(*pivot, "--value=rate")
    assert "read" in done.stdout and "timeline" not in done.stdout and done.stderr == ""
    assert re.search(r"^timeline .* 71.0$", gpubench(*pivot, "--value=celsius").stdout, re.M)


def test_csv_has_the_margin_in_a_column(table):
    [_, tuned] = csv.DictReader(io.StringIO(table([row("k0", 3e6), row()], "--against=k0", "--format=csv").stdout))
    assert (tuned["variant"], tuned["speedup"]) == ("tuned", "3") and 0 < float(tuned["speedup_margin"]) < 0.1
    assert math.isclose(float(tuned["rate"]), 4096 / 1e6)


@pytest.mark.parametrize("name", [*HOSTILE, "\\input{x}$^_%&#~", "- *a* [b](c)", "1. \x1b[31m"])
@pytest.mark.parametrize("pivot", [[], ["--rows=variant", "--columns=device"]])
def test_text_stays_text(table, name, pivot):
    rows = [row(name, device=name, workload=name, answer=name, flags="added"),
            row("k0", 9e6, device=name, workload=name)]
    shown = name.replace("\x1b", " ")
    assert shown in table(rows, *pivot).stdout
    cells = [cell for line in csv.reader(io.StringIO(table(rows, *pivot, "--format=csv").stdout)) for cell in line]
    assert ("'" if name[0] in "=-" else "") + shown in cells and not any(cell.startswith(("=", "-")) for cell in cells)
    markdown = table(rows, *pivot, "--format=markdown").stdout
    bare = re.sub(r"\\.|&#?\w+;|\*\*", "", markdown)
    assert not re.search(r"[<`*\[&]|^(- |1\. )", bare, re.M)
    assert len({line.count("|") for line in bare.splitlines()}) == 2
    assert shown in html.unescape(re.sub(r"\\(.)", r"\1", markdown))
    latex = table(rows, *pivot, "--format=latex").stdout
    bare = re.sub(r"\\(text\w+|char\d+|noindent|hline|begin|end|[\\{}$&#_%])|\$(\\pm|2\^\{10})\$| & ", "", latex)
    assert not re.search(r"[\\$&#_%^~<>|]", bare) and bare.count("{") == bare.count("}")


@pytest.mark.parametrize("option, cause", [
    ("--value=speedup", "needs --against"), ("--against=size=1024", "same work"), ("--against=k5", "k0, tuned"),
    ("--against=k0", "no such row is ok"), ("--rows=size,SIZE", "twice"), ("--summary=p95", "lowest"),
    ("--against==", "no column"), ("--against=/", "backend="),
])
def test_bad_requests(table, option, cause):
    done = table([unmeasured("skipped", "no", variant="k0"), row()], option, status=2)
    assert cause in done.stderr and done.stdout == ""


def test_each_table_in_the_manual_is_its_commands_output(gpubench, build):
    said = gpubench(build / "gpubench", program=ROOT / "scripts/doc_tables.py").stdout
    assert int(said.split()[0]) >= 10


@pytest.mark.parametrize("name", ["tests/data/results-format-1.csv", "tests/data/split.csv"])
def test_the_pandas_recipe(name, monkeypatch, capsys):
    pytest.importorskip("pandas")
    monkeypatch.setattr(sys, "argv", ["recipe", ROOT / name])
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/tables.md").read_text(encoding="utf-8"), re.S)[1], {})
    with open(ROOT / name, encoding="utf-8") as file:
        measured = sum(one["status"] == "ok" for one in csv.DictReader(file))
    assert len(capsys.readouterr().out.splitlines()) == 1 + measured
