"""Write a C file that holds a kernel file's text, as a Module (backends/module.h).

The Module is named after the path: bench/fft/ladder/1_naive.cl gives `fft_ladder_naive_module`. A line
`// cuda: 80` in a .cu file gives the oldest compute capability that can run it, and `// cuda: 90a` the only one.
"""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

DIALECT = Path("backends/dialect.h")


@dataclass
class Source:
    """A kernel file with its includes pasted in, since the compilers cannot reach them at run time."""

    text: str
    files: list[Path]


def expand(root: Path, path: Path) -> Source:
    source = Source(f'#line 1 "{path}"\n', [root / path])
    for number, line in enumerate((root / path).read_text(encoding="utf-8").splitlines(), start=2):
        if include := re.match(r'#include "(.+)"', line):
            inner = expand(root, Path(include[1]))
            source.text += f'{inner.text}#line {number} "{path}"\n'
            source.files += inner.files
        else:
            source.text += "\n" if line == "#pragma once" else line + "\n"
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, required=True, help="the top of the source tree")
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    path = args.source.resolve().relative_to(args.root.resolve())
    name = re.sub(r"^bench/|(?<=/)\d+_", "", path.with_suffix("").as_posix()).replace("/", "_")
    dialect, source = expand(args.root, DIALECT), expand(args.root, path)
    fields = f'.name = "{path}", .source = source'
    if need := re.search(r"^// cuda: (\d+)(a?)$", source.text, re.M):
        fields += f", .capability = {need[1]}, .is_exact = {json.dumps(bool(need[2]))}"
    lines = (dialect.text + source.text).splitlines(keepends=True)
    # ISO C would read ?? as the start of a trigraph.
    literals = "\n".join(json.dumps(line, ensure_ascii=False).replace("?", "\\?") for line in lines)
    args.output.write_text(f'#include "backends/module.h"\nstatic const char source[] =\n{literals};\n'
                           f"const Module {name}_module = {{{fields}}};\n", encoding="utf-8")
    needed = " ".join(str(file).replace(" ", "\\ ") for file in dialect.files + source.files)
    args.depfile.write_text(f"{args.output}: {needed}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
