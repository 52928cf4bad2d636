"""`tune` and --tuning, on the OpenCL device."""

import json
import signal
import subprocess

import pytest

SORT = ["sort", "--backend=opencl", "--type=u32"]
ENOUGH = "--budget=10000"  # each search here runs out of sizes, and never of time
MERGE = {"workload": "sort", "variant": "tuned", "type": "u32",
         "choices": [{"from": 30, "to": "2^6", "config": "merge-256"}]}


@pytest.fixture(name="model", autouse=True)
def fixture_model(devices):
    if "opencl" not in devices:
        pytest.skip("needs OpenCL")
    return devices["opencl"][0]["name"]


def table_of(model, *entries):
    return json.dumps({"gpubench_tuning": 1, "devices": [{"backend": "opencl", "name": model, "entries": entries}]},
                      indent=2)


def entries_in(path):
    return {entry["workload"]: entry for device in json.loads(path.read_text())["devices"]
            for entry in device["entries"]}


def test_a_table_is_added_to_and_then_decides(gpubench, rows, model, tmp_path):
    path = tmp_path / "t.json"
    path.write_text(table_of(model, MERGE))
    done = gpubench("tune", "matmul", "--backend=opencl", "--type=f32", "--config=narrow-32x32x32,narrow-8x128x32",
                    "--shmoo=2:2", ENOUGH, f"--output={path}")
    assert "gain" in done.stdout and "not tuned on" in done.stdout
    entries = entries_in(path)
    assert entries["sort"]["choices"] == [{"from": "30", "to": "64", "config": "merge-256"}]
    if "the default stays" not in done.stdout:
        assert set(entries["matmul"]["model"]["costs"]) == {"narrow-32x32x32", "narrow-8x128x32"}
    found = rows(*SORT, "--variant=tuned", "--size=29,30,64,65", "--no-ceilings", f"--tuning={path}")
    assert [(row["config"], row["params"]) for row in found] == [("rank", ""), ("merge-256", ""), ("merge-256", ""),
                                                                 ("rank", "")]


def test_a_given_size_gets_its_own_winner(gpubench, tmp_path):
    done = gpubench("tune", *SORT, "--config=rank,merge-256", "--size=3", ENOUGH, f"--output={tmp_path}/t.json")
    winner = done.stdout.partition("  at 3: ")[2].partition(",")[0]
    assert winner in ("rank", "merge-256")
    if "the default stays" not in done.stdout:
        assert entries_in(tmp_path / "t.json")["sort"]["choices"][0] == {"from": "3", "to": "3", "config": winner}


def test_an_interrupted_run_keeps_what_it_had(build, tmp_path):
    command = [build / "gpubench", "tune", *SORT, "--config=rank,merge-256", "--shmoo=2:2000", ENOUGH, "--progress",
               f"--output={tmp_path}/t.json"]
    # With a line of progress at most each second, the second line comes after the first size is done.
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as tuner:
        tuner.stderr.readline(), tuner.stderr.readline()
        tuner.send_signal(signal.SIGINT)
        tuner.communicate()
    assert tuner.returncode in (0, -signal.SIGINT)
    assert not entries_in(tmp_path / "t.json")["sort"]["origin"].startswith("tune, 0 sizes")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_is_read_as_editors_save_it(rows, model, encoding):
    text = table_of(model, MERGE).replace("\n", "\r\n").encode(encoding)
    assert rows(*SORT, "--variant=tuned", "--size=40", "--no-ceilings", "--tuning=-",
                stdin=text)[0]["config"] == "merge-256"


@pytest.mark.parametrize("old,new,complaint", [
    ('"name": "', '"name": "RTX ', "another device model"),
    ('"opencl"', '"cuda"', "no configuration|another device model"),
    ('tuning": 1', 'tuning": 2', "version 2"),
    ("gpubench_tuning", "benchmarks", "not a tuning table"),
    ("\n}", "", "cut off"),
    ('"choices"', '"choises"', "entry 1: unknown key: choises"),
    ('"merge-256"', '"marge-256"', "no configuration 'marge-256'"),
    ('"2^6"', "20", "no size lies from 30 to 20"),
    ('"2^6"', '"8x8"', "one number"),
    ('"u32"', '"u32", "settings": "op=triples"', "no settings"),
    ('"u32"', '"u32", "model": {"terms": [], "costs": {}}', "terms"),
])
def test_a_foreign_or_damaged_table_is_refused(refused, model, old, new, complaint):
    line = refused("run", *SORT, "--size=40", "--tuning=-", stdin=table_of(model, MERGE).replace(old, new))
    assert any(words in line for words in complaint.split("|"))


def test_no_other_file_is_overwritten(refused, model, tmp_path):
    path = tmp_path / "notes.json"
    path.write_text('{"mine": 1}')
    assert "not a tuning table" in refused("tune", *SORT, f"--output={path}")
    assert path.read_text() == '{"mine": 1}'
    path.write_text(table_of(model, MERGE))
    refused("run", *SORT, "--size=40", f"--tuning={path}", f"--output={path}")
    assert path.read_text() == table_of(model, MERGE)
    assert "nothing selected has configurations" in refused("tune", "vector", f"--output={path}")


def test_the_best_values_of_a_users_file_exclude_those_that_fail(gpubench, rows, tmp_path):
    (tmp_path / "mine.c").write_text("""#include <gpubench.h>
        _Static_assert(WAY != 1, "no such way");
        void solve(gpubench_context *context, const float *in, float *sum, size_t n) {
            if (WAY == 2)
                __builtin_trap();
            double total = 0;
            for (size_t i = WAY == 3; i < n; i++)
                total += in[i];
            *sum = total;
        }""")
    mine = ["reduction", f"--source={tmp_path}/mine.c", "--backend=cpu", "--define=WAY=1,2,3,4", "--data=integers"]
    done = gpubench("tune", *mine, "--size=100", ENOUGH, "--max-time=0.05", f"--output={tmp_path}/t.json", status=1)
    for way, fault in (1, "could not be run"), (2, "did not run"), (3, "was wrong"):
        assert f"rejected --define=WAY={way}, which {fault}" in done.stdout
    assert "no such way" in done.stderr and done.stdout.partition("  best")[2].split()[2] == "--define=WAY=4"
    mine[3] = "--define=WAY=3,4"
    found = rows(*mine, "--variant=mine", "--size=150", "--no-ceilings", f"--tuning={tmp_path}/t.json")
    assert [row["params"] for row in found] == ["WAY=4 data=integers"]
