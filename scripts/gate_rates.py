#!/usr/bin/env python3
"""Measure the regression gate itself: how often it cries wolf, and how often it catches a real slowdown.

    scripts/gate_rates.py slow /tmp/slow && meson setup /tmp/slow/build /tmp/slow && ninja -C /tmp/slow/build
    scripts/gate_rates.py cpu build/gpubench /tmp/slow/build/gpubench

`slow` copies the source, and makes two kernels do part of their work twice: WordCount's plain loop a fifth of it,
and the GPU's vector kernels one block in `--one-in`. Their second launch adds a few percent of its own.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A file, a line in it, and what to add after that line.
SLOWDOWNS = [
    ("bench/wordcount/cpu.c",
     "    count_all(job, wordcount_bytewise, job->threads);\n",
     "    RangeCounter *volatile again = wordcount_bytewise;\n"
     "    again(span_native(job->inputs[0]), 0, job->problem->elements / 5);\n"),
    ("bench/vector/gpu.c",
     "    queue_launch(job->queue, launch->kernel, launch->grid, arguments, launch->argument_count);\n",
     "    char *getenv(const char *);\n"
     "    int atoi(const char *), one_in = getenv(\"SLOW_ONE_IN\") ? atoi(getenv(\"SLOW_ONE_IN\")) : 10;\n"
     "    Grid again = {{size_divide_up(launch->grid.blocks[0], one_in)}, {launch->grid.threads[0]}};\n"
     "    queue_launch(job->queue, launch->kernel, again, arguments, launch->argument_count);\n"),
]


@dataclass
class Trial:
    """What to run, the one case in it that is slowed, and how many comparisons of each kind to make."""

    arguments: str
    slowed_case: str
    same: int
    slowed: int


TRIALS = {
    "cpu": Trial("reduction wordcount search --backend=cpu --variant=plain,tuned --op=sum,min,max,dot,variance "
                 "--type=f32,i32 --shmoo=2^18:2^18", "wordcount/plain/", 40, 20),
    "gpu": Trial("reduction vector --backend=cuda --variant=tuned --size=2^25", "vector/tuned/", 10, 5),
}


def write_slow_copy(folder: Path) -> None:
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "build-*", "bundle", "results"))
    for name, line, addition in SLOWDOWNS:
        text = (folder / name).read_text(encoding="utf-8")
        if text.count(line) != 1:
            sys.exit(f"gate_rates: {name} has changed; mend SLOWDOWNS")
        (folder / name).write_text(text.replace(line, line + addition), encoding="utf-8")


def run(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"gate_rates: {' '.join(command)}: {done.stderr.strip()}")
    return done.stdout


def slower_cases(gate: str, old: str, new: str, trial: Trial, options: list[str]) -> dict[str, float]:
    """Those that the gate calls slower, each with its new time over its old."""
    if gate == "ab":
        table = run([old, "ab", old, new, *options, "--", *trial.arguments.split()])
    else:
        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/old.csv", f"{folder}/new.csv"]
            for program, file in zip((old, new), files):
                run([program, "run", *trial.arguments.split(), "--no-ceilings", f"--csv={file}"])
            table = run([old, "compare", *files, *(option for option in options if "threshold" in option)])
    lines = [line.split() for line in table.splitlines() if line.startswith("slower ")]
    return {words[1]: float(words[6]) for words in lines}


def measure(gate: str, args: argparse.Namespace, options: list[str]) -> None:
    trial = TRIALS[args.kind]
    start = time.monotonic()
    programs = [args.paths[0]] * (args.same or trial.same) + [args.paths[1]] * (args.slowed or trial.slowed)
    with ThreadPoolExecutor(args.jobs) as pool:
        found = list(pool.map(lambda new: slower_cases(gate, args.paths[0], new, trial, options), programs))
    same, slowed = found[:args.same or trial.same], found[args.same or trial.same:]
    hits = [[ratio for case, ratio in cases.items() if case.startswith(trial.slowed_case)] for cases in slowed]
    caught = sum(map(bool, hits))
    ratios = [ratio for hit in hits for ratio in hit]
    size = f", of {statistics.median(ratios) - 1:.1%}" if ratios else ""
    print(f"{gate}: {sum(map(bool, same))} false alarms in {len(same)}; {caught} of {len(slowed)} slowdowns caught"
          f"{size}; {(time.monotonic() - start) * args.jobs / len(programs):.1f} s each", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="Any other option goes to the gate.")
    parser.add_argument("kind", choices=["slow", *TRIALS])
    parser.add_argument("paths", nargs="+", help="a new folder; or the program and its slowed build")
    parser.add_argument("--gate", choices=["ab", "compare"], help="by default both")
    parser.add_argument("--same", type=int, help="comparisons of the program with itself")
    parser.add_argument("--slowed", type=int, help="comparisons with the slowed build")
    parser.add_argument("--one-in", type=int, default=10, help="the GPU redoes one block in this many; by default 10")
    parser.add_argument("--jobs", type=int, default=1, help="comparisons at once, which disturb each other")
    args, options = parser.parse_known_args()
    if len(args.paths) != (1 if args.kind == "slow" else 2) or (args.kind == "slow" and Path(args.paths[0]).exists()):
        parser.error("give `slow` one new folder, and the others two programs")
    if args.kind == "slow":
        write_slow_copy(Path(args.paths[0]))
        return
    if args.one_in < 1:
        parser.error("--one-in must be at least 1")
    os.environ["SLOW_ONE_IN"] = str(args.one_in)
    for gate in [args.gate] if args.gate else ["ab", "compare"]:
        measure(gate, args, options)


if __name__ == "__main__":
    main()
