#!/usr/bin/env python3
"""Measure `gpubench trend` on simulated histories: how well it places a step, and how often it cries wolf.

    scripts/trend_rates.py build/gpubench

A history is a results file for each run. Every case has its own time, and each run multiplies that by independent
normal noise. The exit code is 1 if a step is placed less than 95 times in 100, or if more than 1 history in 20 has a
false alarm.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

HEADER = "format,workload,variant,backend,device,device_index,type,size,status,median_ns,device_kind,host,date,label\n"
# What multiplies the time of a case in a run, apart from noise.
Effect = Callable[[int, int], float]


@dataclass
class Simulation:
    program: str
    folder: Path
    cases: int
    noise: float
    draw: random.Random

    def write(self, runs: int, effect: Effect) -> list[str]:
        paths = [self.folder / f"{run:05}.csv" for run in range(runs)]
        for run, path in enumerate(paths):
            day = date(2026, 1, 1) + timedelta(run)
            times = [1e5 * (case + 1) * effect(case, run) * math.exp(self.draw.gauss(0, self.noise))
                     for case in range(self.cases)]
            path.write_text(HEADER + "".join(
                f"1,simulated,tuned,cuda,Card,0,f32,{case + 1},ok,{own:.1f},gpu,node,{day}T03:00:00Z,night-{run}\n"
                for case, own in enumerate(times)), encoding="utf-8")
        return [str(path) for path in paths]

    def judge(self, paths: list[str]) -> tuple[bool, list[Any]]:
        """Whether the gate failed, and the cases."""
        done = subprocess.run([self.program, "trend", *paths, "--format=json"], capture_output=True, text=True,
                              check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"trend_rates: {done.stderr.strip()}")
        return done.returncode == 1, json.loads(done.stdout)["cases"]

    def places_step(self, runs: int, factor: float, at: int) -> tuple[bool, bool]:
        """Whether one case's step was found, alone and within a run of its place; and whether the gate failed."""
        slowed = self.draw.randrange(self.cases)
        failed, cases = self.judge(self.write(runs, lambda case, run: factor if case == slowed and run >= at else 1))
        changes = cases[slowed]["changes"]
        return len(changes) == 1 and abs(changes[0]["run"] - at) <= 1, failed and cases[slowed]["verdict"] == "slower"

    def raises_alarm(self, runs: int, has_outlier: bool) -> bool:
        place = self.draw.randrange(self.cases), self.draw.randrange(runs - 1)
        factor = self.draw.uniform(1.05, 1.5) if has_outlier else 1
        failed, cases = self.judge(self.write(runs, lambda case, run: factor if (case, run) == place else 1))
        return failed or any(case["changes"] for case in cases)


def measure(simulation: Simulation, histories: int, runs: int, percent: float) -> bool:
    def show(title: str, outcomes: list[bool]) -> float:
        print(f"{title}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})", flush=True)
        return sum(outcomes) / len(outcomes)

    factor = 1 + percent / 100
    # A step at the second run would leave one run before it, which is an outlier.
    placed = show(f"a {percent:g}% step, at any run from the third, placed within one run",
                  [simulation.places_step(runs, factor, simulation.draw.randrange(2, runs))[0]
                   for _ in range(histories)])
    for age, title in enumerate(["in the newest run", "in the newest two runs"]):
        show(f"the gate fails for that step {title}",
             [simulation.places_step(runs, factor, runs - 1 - age)[1] for _ in range(histories)])
    alarms = [show(f"any change point or failure, {title}",
                   [simulation.raises_alarm(runs, has_outlier) for _ in range(histories)])
              for has_outlier, title in [(False, "with no step"), (True, "with one outlier of 5% to 50%")]]
    return placed >= 0.95 and max(alarms) <= 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--histories", type=int, default=500, help="for each rate; by default 500")
    parser.add_argument("--runs", type=int, default=30, help="in a history; by default 30")
    parser.add_argument("--cases", type=int, default=50, help="in a run; by default 50")
    parser.add_argument("--noise", type=float, default=1, help="its standard deviation in percent; by default 1")
    parser.add_argument("--step", type=float, default=5, help="in percent; by default 5")
    parser.add_argument("--files", type=int, default=1000, help="in the history that is timed; by default 1000")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if min(args.histories, args.cases, args.files) < 1 or args.runs < 3:
        parser.error("--runs must be at least 3, and the other counts at least 1")
    with tempfile.TemporaryDirectory() as folder:
        simulation = Simulation(args.program, Path(folder), args.cases, args.noise / 100, random.Random(args.seed))
        is_met = measure(simulation, args.histories, args.runs, args.step)
        paths, start = simulation.write(args.files, lambda case, run: 1), os.times()
        simulation.judge(paths)
        end = os.times()
        seconds = end.children_user + end.children_system - start.children_user - start.children_system
        print(f"{args.files} files: {seconds:.1f} s of CPU time")
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
