"""A case that crashes, exits or hangs is an error row, and the others still run."""

import csv
import io
import json
import os
import select
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import BRIEF, BUILD

MATMUL = ["matmul", "--backend=cpu", "--variant=tuned,openblas"]
RUN = ["run", *MATMUL, "--no-ceilings", *BRIEF]


@pytest.fixture(name="fault")
def fixture_fault(faulty_blas):
    def fault(name, rows=None):
        return {"LD_LIBRARY_PATH": faulty_blas, "FAULT": name} | ({"FAULT_ROWS": str(rows)} if rows else {})

    return fault


def statuses(found):
    return [row["status"] for row in found]


@pytest.mark.parametrize("name, words", [("crash", "(SIGSEGV)"), ("bus", "(SIGBUS)"), ("abort", "aborted"),
                                         ("exit", "called exit(0)")])
def test_a_crash_costs_only_its_own_case(gpubench, fault, name, words):
    done = gpubench(*RUN, "--size=16,24,32", "--timeout=100", "--csv=-", status=3, env=fault(name, 24))
    found = list(csv.DictReader(io.StringIO(done.stdout)))
    assert statuses(found) == ["ok", "ok", "ok", "error", "ok", "ok"] and words in found[3]["reason"]
    assert done.stderr.endswith("gpubench: 1 of 6 cases failed to run\n")
    assert done.stderr.count("last words") == (name == "crash")


def test_a_hang_is_waited_for_once(rows, fault):
    found = rows(*MATMUL, "--size=24,32,16", "--no-ceilings", "--timeout=1", status=3, env=fault("hang", 24))
    assert statuses(found) == ["ok", "error", "ok", "skipped", "ok", "ok"]
    assert "timed out" in found[1]["reason"] and "timed out at size 24" in found[3]["reason"]


def test_a_crash_in_a_trial_run_names_its_size(rows, fault):
    found = rows(*MATMUL, "--size=256", "--no-ceilings", "--max-time=20", "--timeout=100", status=3, env=fault("abort"))
    assert statuses(found) == ["ok", "error"] and "in a trial run at size" in found[1]["reason"]


def test_verify_goes_on_and_gives_up_on_a_variant_that_always_crashes(gpubench, fault):
    verify = ["verify", *MATMUL, "--type=f32", "--data=integers", "--timeout=100"]
    sizes = "--size=" + ",".join(map(str, range(10, 22)))
    sound = gpubench(*verify, sizes, env=fault("none")).stdout
    assert sound == gpubench(*verify[:-1], sizes, env=fault("none")).stdout
    total = int(sound.splitlines()[-1].split()[0])
    once = gpubench(*verify, sizes, status=3, env=fault("crash", 11)).stdout
    assert once.startswith("ERROR: openblas at size 11") and once.endswith(f"{total - 1} passed, 1 failed, 0 skipped\n")
    always = gpubench(*verify, sizes, status=3, env=fault("abort")).stdout
    assert always.endswith(f"{total - 12} passed, 10 failed, 2 skipped\n") and "10 of the variant's cases" in always


def test_each_worker_reads_stdin_and_the_files_are_written(gpubench, fault, tmp_path):
    (tmp_path / "b.txt").write_text("1 0\n0 2\n")
    inputs = ["--type=f32", "--input=-", f"--input={tmp_path}/b.txt"]
    table = gpubench(*RUN, *inputs, f"--output={tmp_path}/c.txt", f"--csv={tmp_path}/r.csv", "--timeout=100",
                     stdin="1 2\n3 4\n", status=3, env=fault("crash")).stdout
    assert "error: crashed" in table and "last words" not in table
    assert [float(word) for word in (tmp_path / "c.txt").read_text().split()] == [1, 4, 3, 8]
    assert statuses(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text()))) == ["ok", "error"]


def test_a_worker_gives_the_rows_and_the_trace_of_one_process(rows, sanitized, tmp_path):
    def run(*more):
        found = rows("wordcount", "--backend=cpu,openmp", "--variant=tuned", "--input=/dev/stdin", "--pipeline",
                     "--no-ceilings", f"--trace={tmp_path}/t.json", *more, stdin="one two\n" * 999, program=sanitized,
                     env={"OMP_PROC_BIND": "true"})
        events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
        columns = ["variant", "backend", "params", "threads", "pipeline", "status", "answer", "flags", "bytes"]
        return [[row[column] for column in columns] for row in found], {event["name"] for event in events}

    assert run("--timeout=100") == run()


def test_the_answer_can_go_to_stdout(gpubench, tmp_path):
    (tmp_path / "out.txt").symlink_to("/dev/stdout")
    done = gpubench("run", "sort", "--backend=cpu", "--variant=tuned", "--input=-", f"--output={tmp_path}/out.txt",
                    "--no-ceilings", *BRIEF, "--timeout=100", stdin="30\n10\n20\n")
    assert done.stdout.split()[:3] == ["10", "20", "30"] and done.stderr == ""


def test_an_error_in_the_worker_is_the_commands(gpubench, refused):
    done = gpubench("run", "sort", "--backend=cpu", "--variant=tuned", "--size=9", "--output=/dev/full",
                    "--no-ceilings", *BRIEF, "--timeout=100", status=3)
    assert done.stderr.startswith("gpubench: cannot write /dev/full") and done.stderr.count("\n") == 1
    assert "--timeout takes seconds" in refused("verify", "--timeout=soon")


def test_a_closed_stdout_is_a_failed_write(refused):
    closed = ["bash", "-c", 'exec "$0" "$@" >&-']
    assert "cannot write to stdout" in refused("verify", "wordcount", "--backend=cpu", "--input=-", "--timeout=100",
                                               stdin="one two", status=3, wrapper=closed)


def start(*args, env):
    return subprocess.Popen([BUILD / "gpubench", *RUN, "--timeout=100", *args], env=os.environ | env, text=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def test_a_worker_does_not_outlive_its_supervisor(fault):
    with start("--size=16", env=fault("hang")) as supervisor:
        assert supervisor.stderr.readline().startswith("last words")
        supervisor.kill()
        # The pipe ends when the worker, which shares it, is gone too.
        assert select.select([supervisor.stderr], [], [], 60)[0] and supervisor.stderr.read() == ""


def test_a_worker_that_dies_outside_a_case_ends_the_command(fault, tmp_path):
    """It is killed while it waits to write more of the answer than a pipe holds."""
    os.mkfifo(tmp_path / "c.txt")
    with start("--size=200x200x2", f"--output={tmp_path}/c.txt", env=fault("none")) as supervisor:
        with open(tmp_path / "c.txt", "rb"):
            worker = Path(f"/proc/{supervisor.pid}/task/{supervisor.pid}/children").read_text()
            os.kill(int(worker), signal.SIGKILL)
            assert supervisor.wait(60) == 3
        assert "outside any case, the worker process was killed" in supervisor.stderr.read()


@pytest.mark.parametrize("kind", ["google", "csv"])
def test_ab_ends_a_program_that_hangs(refused, tmp_path, kind):
    """With its children, even if they ignore a polite signal."""
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    program = tmp_path / "hang"
    program.write_text(f"#!/bin/sh\n(trap '' TERM; sleep 600) >{tmp_path}/alive &\nsleep 600\n")
    program.chmod(0o755)
    assert "did not end in 0.2 s" in refused("ab", f"--kind={kind}", "--timeout=0.2", program, program, status=3)
    while True:
        try:
            assert os.read(alive, 1) == b""
            break
        except BlockingIOError:
            assert select.select([alive], [], [], 60)[0]
    os.close(alive)


def test_ab_hands_on_all_its_cores_under_a_binding(gpubench, tmp_path):
    program = tmp_path / "count"
    program.write_text(f"#!/bin/sh\nenv -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc >{tmp_path}/cores\n")
    program.chmod(0o755)
    gpubench("ab", "--kind=csv", program, program, status=2, env={"OMP_PROC_BIND": "true"})
    assert int((tmp_path / "cores").read_text()) == len(os.sched_getaffinity(0))


def test_a_constructor_cannot_crash_the_command_or_spoil_its_rows(gpubench, rows, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))
    gpubench("new", "vector", "mine.c")
    with open("mine.c", "a", encoding="ascii") as file:
        file.write("""#include <stdio.h>
            #include <stdlib.h>
            __attribute__((constructor)) void start(void) { puts("hello"); if (getenv("CRASH")) abort(); }""")
    mine = ["vector", "--source=mine.c", "--variant=mine", "--backend=cpu", "--size=9", "--no-ceilings"]
    assert statuses(rows(*mine)) == ["ok"]
    assert "mine.c crashes as it starts" in refused("run", *mine, env={"CRASH": "1"})


@pytest.mark.parametrize("last, status", [("abort()", 0), ("_Exit(0)", 1)])
def test_a_destructor_runs_in_the_worker_alone(gpubench, tmp_path, last, status):
    (tmp_path / "mine.c").write_text(f"""#include <gpubench.h>
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((destructor)) void end(void) {{ puts("goodbye"); fflush(stdout); {last}; }}
        void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {{
            while (n--) c[n] = a[n] + b[n] + {status};
        }}""")
    done = gpubench("verify", "vector", f"--source={tmp_path}/mine.c", "--variant=mine", "--backend=cpu", "--size=9",
                    status=status, env={"GPUBENCH_CACHE": str(tmp_path / "cache")})
    assert "goodbye" not in done.stdout and done.stderr.count("goodbye") == 1
