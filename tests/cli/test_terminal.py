"""Help, slips of the keyboard, the width of lines, and closed pipes."""

import csv
import os
import subprocess

import pytest
from conftest import BRIEF, ROOT
from results import row, write

H200 = sorted((ROOT / "results/h200").glob("*.csv"))
FIXTURE = ROOT / "tests/data/results-format-1.csv"
SWEEP = ["run", "vector", "--backend=cpu", "--variant=tuned", "--size=5,6,7", "--no-ceilings", *BRIEF]


@pytest.fixture(autouse=True)
def default_width(monkeypatch):
    monkeypatch.delenv("GPUBENCH_WIDTH")


def widest(text):
    return max(text.splitlines(), key=len)


def test_help_and_tables_fit_100_columns(gpubench):
    overview = gpubench("--help").stdout
    commands = [line.split()[0] for line in overview.split("Commands:\n")[1].split("\n\n")[0].splitlines()
                if line[2] != " "]
    asked = [["--help"], ["list"], *([command, "--help"] for command in commands), ["run", "matmul", "heat", "--help"],
             ["table", *H200], ["table", *H200, "--against=cuda/tuned"], ["table", H200[0], "--columns=size"],
             ["compare", ROOT / "results/h200/chunks.csv", ROOT / "results/h200/chunks.csv"],
             ["verify", "matmul", "--backend=cpu", "--size=0,1"]]
    assert "table" in commands
    for words in asked:
        assert len(widest(gpubench(*words).stdout)) <= 100, words


def test_long_names_and_reasons_lose_nothing(gpubench, tmp_path):
    reason, name = " ".join(f"word{number}" for number in range(60)), "v" * 90
    rows = [row(name, answer="a=1 " * 40), row(reason=reason, answer=""),
            row("k0", status="error", reason=reason, answer="")]
    text = gpubench("table", write(tmp_path / "r.csv", rows)).stdout
    assert len(widest(text)) <= 100 and name in text and " ".join(text.split()).count(reason) == 2


def test_the_width_can_be_chosen(gpubench):
    narrow, wide = (gpubench("table", H200[1], env={"GPUBENCH_WIDTH": width}).stdout for width in ("70", "500"))
    assert len(widest(narrow)) <= 70 and len(widest(wide)) > 100


def test_a_workload_has_its_own_help(gpubench):
    own, general = gpubench("run", "sort", "--help").stdout, gpubench("run", "--help").stdout
    assert all(word in own for word in ("--dist=", "bitonic", "--shmoo")) and "--dims" not in own
    assert "--dist" not in general and "WORKLOAD --help" in " ".join(general.split())
    assert gpubench("help", "run", "sort").stdout == own and len(own.splitlines()) < 50


@pytest.mark.parametrize("words, meant", [
    ("rnu", "run"), ("sort", "gpubench run sort"), ("run srot", "sort"), ("run sort --varient=a", "--variant"),
    ("run sort -size=3", "--size"), ("run sort --dsit=a", "--dist"), ("run sort --backend=opnemp", "openmp"),
    ("run sort --backend=cpu --variant=tunde", "tuned"), ("run sort --backend=cpu --dist=unifrom", "uniform"),
    ("run sort --split=cpu+opnmp", "openmp"), ("new matmull a.c", "matmul"), ("check --backend=cdua", "cuda"),
    ("export CSV --format=gogle", "google"), ("compare CSV CSV --format=jnuit", "junit"),
    ("table CSV --format=latx", "latex"), ("table CSV --rows=backedn", "backend"), ("table CSV --value=tiem", "time"),
    ("table CSV --where=variant=tuend", "tuned"), ("table CSV --against=cdua/k0", "cuda"),
])
def test_a_slip_gets_a_suggestion(refused, words, meant):
    assert f"did you mean '{meant}'?" in refused(*(FIXTURE if word == "CSV" else word for word in words.split()))


@pytest.mark.parametrize("words", ["run zebra", "run sort --colour"])
def test_a_distant_name_gets_no_guess(refused, words):
    assert "did you mean" not in refused(*words.split())


def into_closed_pipe(build, *words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([build / "gpubench", *words], stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words, status", [
    (["list"], 0), (["table", *H200], 0), (["plot", FIXTURE], 0), (["export", H200[0], "--format=google"], 0),
    (SWEEP, 141), ([*SWEEP, "--csv=-"], 141), (["verify", "vector", "--backend=cpu", "--quick"], 141),
], ids=lambda value: value[0] if isinstance(value, list) else None)
def test_a_closed_pipe_ends_quietly(build, words, status):
    assert into_closed_pipe(build, *words) == (status, "")


def test_a_closed_pipe_loses_no_row_and_no_verdict(build, tmp_path):
    assert into_closed_pipe(build, *SWEEP, "--label=abc", f"--csv={tmp_path}/r.csv") == (0, "")
    with open(tmp_path / "r.csv", encoding="utf-8") as file:
        assert [(one["size"], one["label"]) for one in csv.DictReader(file)] == [(size, "abc") for size in "567"]
    old, new = write(tmp_path / "old.csv", [row()]), write(tmp_path / "new.csv", [row(nanoseconds=3e6)])
    assert into_closed_pipe(build, "compare", old, new)[0] == 1


def test_one_variant_has_no_winner(gpubench):
    text = gpubench(*SWEEP).stdout
    assert "tuned" in text and "Winner" not in text and "of ceiling" not in text
