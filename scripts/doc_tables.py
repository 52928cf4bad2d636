#!/usr/bin/env python3
"""Checks that each table of figures in the manual is what the command above it prints; or rewrites them.

Such a table follows a block of shell that holds one `gpubench table results/...` command, and ends at a mark."""

import argparse
import difflib
import glob
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
START = "```sh\ngpubench table results/"
END = "<!-- end of output -->"
BLOCK = re.compile(rf"```sh\ngpubench (table results/[^`]*)```\n(?:(?!```).)*?{END}", re.S)


def refresh(text: str, program: Path) -> tuple[str, int]:
    """Gives the page with each command's output of today, and the number of commands."""

    def rerun(block: re.Match[str]) -> str:
        words = [name for word in shlex.split(block[1].replace("\\\n", " "))
                 for name in sorted(glob.glob(word, root_dir=ROOT)) or [word]]
        done = subprocess.run([program, *words], cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True)
        return f"```sh\ngpubench {block[1]}```\n\n{done.stdout}\n{END}"

    return BLOCK.subn(rerun, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpubench", type=Path, help="the program")
    parser.add_argument("--write", action="store_true", help="put the new tables in the pages")
    options = parser.parse_args()
    tables = faults = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        old = page.read_text(encoding="utf-8")
        new, count = refresh(old, options.gpubench.resolve())
        tables += count
        if not count == old.count(START) == old.count(END):
            print(f"{page.name}: each command's output must end with {END}")
            faults += 1
        elif new != old and options.write:
            page.write_text(new, encoding="utf-8")
        elif new != old:
            sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), page.name, "output"))
            faults += 1
    print(f"{tables} tables; {faults} pages differ from their commands")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
