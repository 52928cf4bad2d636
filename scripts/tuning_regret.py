#!/usr/bin/env python3
"""Measures how near a tuning table comes to the best of --config=all, at sizes drawn at random.

    scripts/tuning_regret.py build/gpubench my-card.json matmul 128:8192 -- --backend=cuda --type=bf16

It prints, for each size, the time of the default's choice and of the table's over the best configuration's.
Each choice is timed apart from that best, so noise can make a ratio less than 1. It does so by the median
times, and again by the least, which are steadier on a busy machine.
"""

import argparse
import csv
import io
import math
import random
import statistics
import subprocess
import sys

Row = dict[str, str]


def run(command: list[str]) -> list[Row]:
    done = subprocess.run([*command, "--variant=tuned", "--no-ceilings", "--csv=-"], stdout=subprocess.PIPE, text=True,
                          check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return [row for row in csv.DictReader(io.StringIO(done.stdout)) if row["status"] == "ok"]


def draw_size(draw: random.Random, span: str, rank: int) -> str:
    least, most = (math.log(int(end)) for end in span.split(":"))
    return "x".join(str(round(math.exp(draw.uniform(least, most)))) for _ in range(rank))


def compare(default: dict[str, Row], tuned: list[Row], column: str) -> None:
    ratios: dict[str, list[float]] = {"default": [], "table": []}
    print(f"{'size':>16} {'default':>8} {'table':>8}  the table's choice, and the best")
    for size in default:
        rows = [row for row in tuned if row["size"] == size]
        own = [row for row in rows if "config=" not in row["params"]]
        if len(own) != 1 or len(rows) < 2:
            sys.exit(f"size {size} has {len(own)} rows for the table's choice; select one device and one type")
        best = min((row for row in rows if row is not own[0]), key=lambda row: float(row[column]))
        for name, row in ("default", default[size]), ("table", own[0]):
            ratios[name].append(float(row[column]) / float(best[column]))
        print(f"{size:>16} {ratios['default'][-1]:8.2f} {ratios['table'][-1]:8.2f}  {own[0]['config']}",
              best["config"])
    print(f"{'geometric mean':>16}", *(f"{statistics.geometric_mean(values):8.2f}" for values in ratios.values()))
    print(f"{'worst':>16}", *(f"{max(values):8.2f}" for values in ratios.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("table")
    parser.add_argument("workload")
    parser.add_argument("span", metavar="MIN:MAX", help="of each extent, as plain numbers")
    parser.add_argument("options", nargs="+", help="for gpubench run; they must select one device and one type")
    parser.add_argument("--sizes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    given = parser.parse_args()
    draw = random.Random(given.seed)
    sizes = {draw_size(draw, given.span, 3 if given.workload == "matmul" else 1) for _ in range(given.sizes)}
    command = [given.program, "run", given.workload, "--size=" + ",".join(sorted(sizes)), *given.options]
    tuned = run([*command, "--config=auto,all", "--tuning=" + given.table])
    default = {row["size"]: row for row in run(command)}
    for column in "median_ns", "min_ns":
        print(f"By {column}:")
        compare(default, tuned, column)
    print(f"seed {given.seed}")


if __name__ == "__main__":
    main()
