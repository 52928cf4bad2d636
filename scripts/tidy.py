"""Run clang-tidy once on each C file that a build folder compiles, on all cores."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyser's default of 225000 nodes a function would take a quarter of CI's time.
ARGUMENTS = [f"--extra-arg={word}" for word in ("-w", "-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000")]


def main(build: Path) -> int:
    # A SIMD file is compiled once per instruction set; the last, and widest, stands for them all.
    entries = {(build / entry["file"]).resolve(): entry
               for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))}
    sources = [path for path in entries if build not in path.parents]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(entries.values())), encoding="utf-8")

        def fails(source: Path) -> bool:
            command = ["clang-tidy", "--quiet", *ARGUMENTS, "-p", folder, str(source)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode != 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            failures = sum(pool.map(fails, sources))
    print(f"clang-tidy: {len(sources)} files, {failures} with findings")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
