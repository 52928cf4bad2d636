"""No command loses a file, and none leaves a process behind."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from results import row, write

SMALL = ["reduction", "--backend=cpu", "--variant=tuned", "--rounds=1", "--min-time=0", "--no-ceilings"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def shell(redirection):
    return ["sh", "-c", f'exec "$@" {redirection}', "-"]


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("command, redirection, cause", [
    ("run reduction --input=d.txt --csv=soft.txt", "", "also an input"),
    ("run reduction --input=soft.txt --output=hard.txt", "", "also an input"),
    ("run reduction --input=d.txt --pipeline --trace=./d.txt", "", "also an input"),
    ("run reduction --input=- --csv=d.txt", "<d.txt", "also an input"),
    ("run reduction --input=d.txt", ">>d.txt", "stdout goes to"),
    ("run reduction --csv=r.csv", ">>r.csv", "where stdout"),
    ("run reduction --csv=new.csv --output=./new.csv", "", "same file"),
    ("run reduction --output=r.csv", "", "a results file"),
    ("run reduction --pipeline --trace=r.csv", "", "a results file"),
    ("ab ./old ./new --save-new=d.txt -- reduction --input=d.txt", "", "also an input"),
    ("ab ./old ./new --save-old=hard.txt -- reduction --input d.txt", "", "also an input"),
    ("ab ./old ./new --save-old=new -- reduction", "", "also an input"),
    ("ab old new --save-new=./old -- reduction", "", "also an input"),
    ("ab ./old ./new --save-old=d.txt --save-new=soft.txt -- reduction", "", "same file"),
    ("ab ./old ./new -- reduction --input -", "", "must be a file"),
    ("ab ./old ./absent --save-old=r.csv -- reduction", "", "cannot run"),
    ("plot r.csv --output=s.csv", "", "a results file"),
    ("plot r.csv --output=r.svg", "", "also an input"),
    ("plot - --output=r.svg", "<r.csv", "also an input"),
    ("report --output r.csv s.csv", "", "a results file"),
    ("report - --output=r.html", "<r.csv", "also an input"),
    ("export r.csv --format=google", ">>r.csv", "stdout goes to"),
    ("compare r.csv s.csv", ">>s.csv", "stdout goes to"),
])
def test_an_output_cannot_name_another_file_of_the_command(refused, tmp_path, command, redirection, cause):
    Path("d.txt").write_text("1\n2\n")
    os.symlink("d.txt", "soft.txt")
    os.link("d.txt", "hard.txt")
    write("r.csv", [row(size=size) for size in range(1, 100)])
    write("s.csv", [row()])
    for name in ("r.svg", "r.html"):
        os.symlink("r.csv", name)
    for name in ("old", "new"):
        script(name, "cat s.csv")
    before = contents()
    assert cause in refused(*command.split(), wrapper=shell(redirection),
                            env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert contents() == before


def test_several_outputs_may_be_thrown_away(gpubench):
    gpubench("run", *SMALL, "--size=100", "--csv=/dev/null", "--output=/dev/null")


@contextlib.contextmanager
def stalled_run(build, *options):
    """A run that has named its files and waits for its input. It is killed at the end."""
    os.mkfifo("input")
    with subprocess.Popen([build / "gpubench", "run", *SMALL, "--input=input", *options],
                          stdout=subprocess.DEVNULL) as process, open("input", "w", encoding="utf-8") as feed:
        try:
            yield process, feed
        finally:
            process.kill()


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("option", ["--csv", "--output"])
def test_a_second_writer_is_refused_until_the_first_is_gone(gpubench, refused, build, option, exists):
    if exists:
        Path("out.csv").write_text("old")
    before, second = contents(), ["run", *SMALL, "--size=100", "--csv=./out.csv"]
    with stalled_run(build, f"{option}=out.csv"):
        assert "another gpubench" in refused(*second)
        assert "another gpubench" in refused("ab", "true", "true", "--save-new=out.csv", "--", "reduction")
    assert contents() == before
    gpubench(*second)
    assert list(contents()) == ["out.csv"] and Path("out.csv").read_text().count("\n") == 2


def test_a_file_that_is_moved_aside_during_a_run_is_kept(build):
    Path("r.csv").write_text("old")
    with stalled_run(build, "--csv=r.csv") as (process, feed):
        os.rename("r.csv", "kept.csv")
        feed.write("1\n2\n")
        feed.close()
        assert process.wait() == 0
    assert Path("kept.csv").read_text() == "old" and "sum=3" in Path("r.csv").read_text()


def test_a_run_that_measures_nothing_replaces_nothing(gpubench, build):
    for name in ("r.csv", "s.csv", "t.json", "o.txt"):
        Path(name).write_text("old")
    before, huge = contents(), [*SMALL, "--max-memory=1M", "--size=2^40"]
    assert "r.csv is left" in gpubench("run", *huge, "--csv=r.csv", "--output=o.txt", status=3).stderr
    gpubench("run", "reduction", "--split=cpu+openmp", "--variant=tuned", "--max-memory=1M", "--size=2^40",
             "--max-time=0.05", "--trace=t.json", status=3)
    program = build / "gpubench"
    gpubench("ab", program, program, "--save-old=r.csv", "--save-new=s.csv", "--rounds=2", "--", *huge, status=3)
    assert contents() == before
    gpubench("run", *huge, "--csv=new.csv", status=3)
    assert ",skipped," in Path("new.csv").read_text()


def test_a_disk_that_takes_nothing_leaves_the_old_file(gpubench):
    Path("r.csv").write_text("old")
    gpubench("run", *SMALL, "--size=100", "--csv=r.csv", status=3, wrapper=["prlimit", "--fsize=0"])
    assert contents() == {"r.csv": b"old"}


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("how, launcher", [(signal.SIGTERM, ""), (signal.SIGINT, ""), (signal.SIGHUP, ""),
                                           (signal.SIGKILL, ""), (signal.SIGKILL, "setsid")])
def test_a_signal_to_ab_ends_its_children(build, tmp_path, how, launcher):
    wrapper = script("wrapper", f"trap '' TERM; exec {launcher} sh -c 'sleep 100 & echo $$ $! >new; mv new pids; wait'")
    with subprocess.Popen([build / "gpubench", "ab", wrapper, wrapper, "--save-new=n.csv", "--", "reduction"],
                          env={**os.environ, "TMPDIR": str(tmp_path)},
                          preexec_fn=lambda: how == signal.SIGKILL or signal.signal(how, signal.SIG_DFL)) as process:
        wait_for(Path("pids").exists)
        process.send_signal(how)
    assert process.returncode == -how
    child, grandchild = Path("pids").read_text().split()
    assert how == signal.SIGKILL or not is_running(child)
    wait_for(lambda: not is_running(child) and not is_running(grandchild))
    assert sorted(contents()) == ["pids", "wrapper"]
