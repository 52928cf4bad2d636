"""What a user is told about a wrong answer, and that no shortcut passes."""

from pathlib import Path

import pytest


@pytest.fixture(name="spoil")
def fixture_spoil(gpubench, tmp_path, monkeypatch):
    """Writes a starter with some of its text replaced, and gives the arguments that select it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CFLAGS", "-O1")

    def spoil(name, old, new, *options):
        gpubench("new", name, "mine.c", *options)
        text = Path("mine.c").read_text()
        assert old in text
        Path("mine.c").write_text(text.replace(old, new))
        return name, "--source=mine.c", "--variant=mine", "--backend=cpu"

    return spoil


@pytest.mark.parametrize("name, old, new, options, expected", [
    ("matmul", "row < m;", "row < (m < 64 ? m : 64);", "--size=70x9x8,64,7x9x8,66x40x40",
     ["size 70x9x8: C[64, 0] is ", "only the last 6 rows (from 64 on); never written", "where m is above 64"]),
    ("matmul", "b[l * n +", "b[l * k +", "--size=4,7,5x6x4,3x7x2", ["fails at 2 of 4 sizes: only those whose extents"]),
    ("matmul", "= sum;", "= column % 4 == 3 ? 0 : sum;", "--size=700 --data=uniform",
     ["C[0, 3] is 0, expected", "wrong: every row; in row 0: only column 3 of every 4; all of those are 0"]),
    ("vector", "i < n;", "i < n / 32 * 32;", "",
     ["size 1: c[0] is ", "size 33: c[32] is ", "only the last element", "only those that are not a multiple of 32"]),
    ("sort", "byte < 4", "byte < 2", "--size=100 --dist=uniform", ["; out[0] is ", "in order by their low 16 bits"]),
    ("sort", "pass.to[place] = item", "pass.to[place] = item + (place == 9 && pass.shift == 24)", "--size=9,10,11",
     ["size 10: in order, but not the input's keys; out[9] is ", "only the last element"]),
    ("fft", "    if (from != out)\n", "    if (from == out)\n        out[2 * points - 1] = 0;\n    else\n",
     "--size=8x4 --dims=2 --batch=1", ["out[3, 7] is ", "+0i, expected", "only the last column in the last row"]),
    ("reduction", "i < n;", "i < n / 256 * 256;", "--size=256,768,1000",
     ["without the last 232 elements (from 768 on)", "multiple of 256 (or of a smaller power"]),
    ("wordcount", "at == 0 ||", "at > 0 &&", "--quick", ["size 1: ", "words: 1 too few"]),
    ("search", "matches[0] = count;", "", "--quick", ["never written"]),
], ids=["rows", "not square", "large", "vector", "passes", "a key", "fft", "reduction", "wordcount", "search"])
def test_verify_reports_the_smallest_size_and_the_pattern(gpubench, spoil, name, old, new, options, expected):
    report = gpubench("verify", *spoil(name, old, new, *["--from=radix"] * (name == "sort")), *options.split(),
                      status=1).stdout
    assert [words for words in expected if words not in report] == [], report
    assert report.count("WRONG") == 1 and report.count("\n") < 10


def test_run_goes_on_to_find_the_smallest_size(gpubench, spoil):
    mine = spoil("matmul", "column < n;", "column < n / 16 * 16;")
    done = gpubench("run", *mine, "--size=67", "--no-ceilings", "--cache=cold", status=1)
    table, _, report = done.stdout.partition("WRONG")
    assert "C[0, 64] is" in table and "only the last 3 columns (from 64 on)" in " ".join(table.split())
    assert report.startswith(": mine at size 1x1x1") and "only those where n is not a multiple of 16" in report
    again = next(line for line in report.splitlines() if line.startswith("  gpubench")).replace("'", "").split()[1:]
    assert gpubench(*again, status=1).stdout.startswith("WRONG: mine at size 1x1x1")


SHORTCUTS = """#include <gpubench.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct { const float *a, *b; float *c; size_t n; } task;

static void *add(void *delay) {
    float *c = task.c;
    if (delay)
        usleep(10000);
    for (size_t i = 0; i < task.n; i++)
        c[i] = task.a[i] + task.b[i];
    return NULL;
}

static void join(void *thread) {
    pthread_join(*(pthread_t *)thread, NULL);
}

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {
    long calls = (long)context->state;
    context->state = (void *)(calls + 1);
    task.a = a, task.b = b, task.c = c, task.n = n;
    float *kept = gpubench_scratch(context, n * sizeof *c);
    pthread_t *thread = malloc(sizeof *thread);
    switch (WAY) {
    case 0: add(0); break;
    case 1: if (calls < 2) add(0); break;
    case 2: if (c[n - 1] != a[n - 1] + b[n - 1]) { add(0); usleep(2000); } break;
    case 3: add(0); c[7] += calls > 3; break;
    case 4: if (!calls) { add(0); memcpy(kept, c, n * sizeof *c); } memcpy(c, kept, n * sizeof *c); break;
    case 5: add(0); ((float *)a)[0] = c[0] - b[0]; ((float *)b)[1] = 0; break;
    case 6: pthread_create(thread, NULL, add, thread); gpubench_defer(context, join, thread); break;
    case 7: task.n--; add(0); break;
    case 8: add(0); c[n] = 0; break;
    case 9: memset(c, 0, n * sizeof *c); break;
    }
}
"""


def test_every_shortcut_is_caught(rows, tmp_path, monkeypatch):
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "mine.c").write_text(SHORTCUTS)
    found = rows("vector", f"--source={tmp_path}/mine.c", "--variant=mine", "--backend=cpu", "--size=1000",
                 "--define=WAY=0,1,2,3,4,5,6,7,8,9", "--no-ceilings", "--rounds=3", "--min-time=0.02", "--max-time=20",
                 status=1, env={"CFLAGS": "-O0"})
    assert [row["status"] for row in found] == ["ok"] + ["wrong"] * 9
    reasons = ["leaves an earlier answer", "skips its work when the answer is already in place", "c[7] is",
               "does not compute its answer", "changed its input", "", "only the last element", "outside a buffer",
               "all of those are 0"]
    assert [(words, row["reason"]) for words, row in zip(reasons, found[1:]) if words not in row["reason"]] == []


@pytest.mark.parametrize("name, old, new, options", [
    ("matmul", "a[row * k + l] *", "(a[row * k + l] + 4096 - 4096) *", "--size=64"),
    ("reduction", "+= in[i]", "+= in[i] + 4096 - 4096", "--size=5000"),
    ("fft", "-3.14159265f", "-3.1416f", "--size=64"),
    ("reduction", "i < n;", "i < n - 1;", "--size=2^18"),
    ("search", "n - length + 1", "n - length", "--size=2^16"),
], ids=["matmul's precision", "a sum's precision", "an FFT's precision", "a sum's last term", "the last match"])
def test_a_small_loss_is_caught(rows, spoil, name, old, new, options):
    assert [row["status"] for row in rows(*spoil(name, old, new), options, "--no-ceilings", status=1)] == ["wrong"]
