#!/usr/bin/env python3
"""Measure the regression gate itself: how often it cries wolf, and how often it catches a real slowdown.

    scripts/gate_rates.py slow /tmp/slow && meson setup /tmp/slow/build /tmp/slow && ninja -C /tmp/slow/build
    scripts/gate_rates.py cpu build/gpubench /tmp/slow/build/gpubench

`slow` copies the source, and makes two kernels do work again: WordCount's plain loop `--extra` percent of it,
and the GPU's vector kernels one block in `--one-in`. Their second launch adds a few percent of its own.

For `compare`, each run is compared with the last unchanged run before it, and then again with the ceilings taken
out of both files, as `--no-ceilings` would leave them.
"""

import argparse
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A file, a line in it, and what to add after that line.
SLOWDOWNS = [
    ("bench/wordcount/cpu.c",
     "    count_all(job, wordcount_bytewise, job->threads);\n",
     "    RangeCounter *volatile again = wordcount_bytewise;\n"
     "    char *getenv(const char *);\n"
     "    int atoi(const char *), extra = getenv(\"SLOW_EXTRA\") ? atoi(getenv(\"SLOW_EXTRA\")) : 20;\n"
     "    for (; extra > 0; extra -= 100)\n"
     "        again(span_native(job->inputs[0]), 0, job->problem->elements * size_min(extra, 100) / 100);\n"),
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
    "gpu": Trial("reduction vector --backend=cuda --variant=tuned --size=2^26", "vector/tuned/", 100, 10),
}


def write_slow_copy(folder: Path) -> None:
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "build-*", "bundle", "results"))
    for name, line, addition in SLOWDOWNS:
        text = (folder / name).read_text(encoding="utf-8")
        if text.count(line) != 1:
            sys.exit(f"gate_rates: {name} has changed; mend SLOWDOWNS")
        (folder / name).write_text(text.replace(line, line + addition), encoding="utf-8")


def run(command: list[str], extra: int = 0) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False,
                          env={**os.environ, "SLOW_EXTRA": str(extra)})
    if done.returncode > 1:
        sys.exit(f"gate_rates: {' '.join(command)}: {done.stderr.strip()}")
    return done.stdout


def print_rates(title: str, trial: Trial, extras: list[int], tables: list[str]) -> None:
    """`extras` has how much each comparison's new build was slowed, or 0."""
    for extra in sorted(set(extras)):
        found = [[line.split() for line in table.splitlines()] for own, table in zip(extras, tables) if own == extra]
        if not extra:
            alarms = sum(any(words[0] == "fail:" for words in lines) for lines in found)
            print(f"{title}: {alarms} false alarms in {len(found)}", flush=True)
            continue
        slowed = [[words for words in lines if words[1].startswith(trial.slowed_case)] for lines in found]
        caught = sum(any(words[0] == "slower" for words in lines) for lines in slowed)
        ratio = statistics.median(float(words[6]) for lines in slowed for words in lines)
        print(f"{title}: {caught} of {len(found)} slowdowns caught, of {ratio - 1:.1%}", flush=True)


def without_ceilings(path: Path) -> Path:
    with open(path, newline="", encoding="utf-8") as file:
        rows = [row | {"ceiling": "", "of_peak": ""} for row in csv.DictReader(file)]
    bare = path.with_suffix(".bare.csv")
    with open(bare, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return bare


def measure_compare(args: argparse.Namespace, extras: list[int], options: list[str], folder: Path) -> None:
    trial = TRIALS[args.kind]
    pairs: list[tuple[Path, Path]] = []
    base: Path | None = None
    for index, extra in enumerate([0, *extras]):
        path = folder / f"{index:03}-{extra}.csv"
        if not path.exists():
            run([args.paths[bool(extra)], "run", *trial.arguments.split(), f"--csv={folder}/running.csv"], extra)
            (folder / "running.csv").rename(path)
        pairs += [(base, path)] if base else []
        base = base if extra else path
    rules = [option for option in options if "threshold" in option]
    bare = [(without_ceilings(old), without_ceilings(new)) for old, new in pairs]
    for title, chosen in ("compare", pairs), ("compare, without ceilings", bare):
        print_rates(title, trial, extras, [run([args.paths[0], "compare", *map(str, pair), *rules]) for pair in chosen])


def measure(gate: str, args: argparse.Namespace, options: list[str]) -> None:
    trial, start = TRIALS[args.kind], time.monotonic()
    same, slowed = args.same or trial.same, args.slowed or trial.slowed
    # The slowed runs are spread among the others, so that both kinds meet the same machine.
    extras = [extra for _, extra in sorted([(index / same, 0) for index in range(same)] + [
        (index / slowed, extra) for index in range(slowed) for extra in args.extra or [20]])]
    if gate == "ab":
        old = args.paths[0]
        print_rates(gate, trial, extras, [run([old, "ab", old, args.paths[bool(extra)], *options, "--",
                                               *trial.arguments.split()], extra) for extra in extras])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(args.keep or scratch)
            folder.mkdir(exist_ok=True)
            measure_compare(args, extras, options, folder)
    print(f"{gate}: {(time.monotonic() - start) / len(extras):.1f} s each", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="Any other option goes to the gate.")
    parser.add_argument("kind", choices=["slow", *TRIALS])
    parser.add_argument("paths", nargs="+", help="a new folder; or the program and its slowed build")
    parser.add_argument("--gate", choices=["ab", "compare"], help="by default both")
    parser.add_argument("--same", type=int, help="comparisons of the program with itself")
    parser.add_argument("--slowed", type=int, help="comparisons with the slowed build")
    parser.add_argument("--one-in", type=int, default=10, help="the GPU redoes one block in this many; by default 10")
    parser.add_argument("--extra", type=int, action="append",
                        help="the CPU redoes this percentage; by default 20. Repeat it for several")
    parser.add_argument("--keep", metavar="FOLDER", help="keep compare's runs here, and reuse those that it has")
    args, options = parser.parse_known_args()
    if len(args.paths) != (1 if args.kind == "slow" else 2) or (args.kind == "slow" and Path(args.paths[0]).exists()):
        parser.error("give `slow` one new folder, and the others two programs")
    if args.kind == "slow":
        write_slow_copy(Path(args.paths[0]))
        return
    if min([args.one_in, *(args.extra or [])]) < 1:
        parser.error("--one-in and --extra must be at least 1")
    os.environ["SLOW_ONE_IN"] = str(args.one_in)
    for gate in [args.gate] if args.gate else ["ab", "compare"]:
        measure(gate, args, options)


if __name__ == "__main__":
    main()
