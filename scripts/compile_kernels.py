"""Compile one kernel file for the build.

With a .c output, write a C file that defines the kernel file's Module (backends/module.h), named after its
path: bench/fft/ladder/1_naive.cl gives `fft_ladder_naive_module`. The Module holds the text for OpenCL (.cl
files only) and a fatbin for CUDA. With a .o output, compile CUDA C++ that has host code: a library adapter.

Two kinds of comment line in a kernel file steer this:

    // sets: TYPE=F32,F64 BLOCK=64,128    define-sets to build: the product of the lists, for each such line
    // cuda: 80                           the oldest architecture that it builds for; `90a` is Hopper alone
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DIALECT = Path("backends/dialect.h")


@dataclass
class Source:
    """A kernel file with its project includes pasted in, since an OpenCL compiler cannot reach them."""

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


def define_sets(text: str) -> list[list[str]]:
    sets: list[list[str]] = []
    for line in re.findall(r"^// sets: (.+)$", text, re.M):
        lists = [[f"{name}={value}" for value in values.split(",")]
                 for name, values in (item.split("=") for item in line.split())]
        sets += map(list, itertools.product(*lists))
    return sets or [[]]


def cuda_unit(dialect: str, text: str, sets: list[list[str]]) -> str:
    """One copy of the text per define-set, each in its own namespace, with kernel `k` named `k_INDEX`."""
    system_include = re.compile(r"^#include <.+>$", re.M)
    unit = "\n".join(system_include.findall(text)) + "\n" + dialect
    kernels = sorted(set(re.findall(r"\bKERNEL\b[^;{]*?\bvoid\s+(\w+)\s*\(", text)))
    for index, defines in enumerate(sets):
        copy = "".join(f"#define {define.replace('=', ' ')}\n" for define in defines)
        copy += "".join(f"#define {kernel} {kernel}_{index}\n" for kernel in kernels)
        copy += system_include.sub("", text)
        macros = sorted(set(re.findall(r"^\s*#\s*define\s+(\w+)", copy, re.M)))
        unit += f"namespace set_{index} {{\n{copy}}}\n" + "".join(f"#undef {macro}\n" for macro in macros)
    return unit


def target_flags(text: str, architectures: list[str]) -> list[str]:
    need = re.search(r"^// cuda: (\d+)(a?)$", text, re.M)
    if need and need[2]:
        return [f"-gencode=arch=compute_{need[1]}a,code=sm_{need[1]}a"] if need[1] in architectures else []
    chosen = sorted((arch for arch in architectures if not need or int(arch) >= int(need[1])), key=int)
    native = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in chosen]
    return native + [f"-gencode=arch=compute_{arch},code=compute_{arch}" for arch in chosen[-1:]]


def run_nvcc(args: argparse.Namespace, *arguments: str | Path) -> None:
    strict = ["--Werror=all-warnings"] if args.werror else []
    if subprocess.run([args.nvcc, "-std=c++17", "-O3", *strict, *arguments], check=False).returncode:
        sys.exit(1)


def embed(symbol: str, path: Path) -> str:
    """C that links a file in as a zero-terminated array; a compiler is slow on megabytes of literals."""
    lines = [".pushsection .rodata", ".balign 16", f".globl {symbol}", f".hidden {symbol}", f"{symbol}:",
             f".incbin {json.dumps(str(path.resolve()), ensure_ascii=False)}", ".byte 0", ".popsection", ""]
    assembly = json.dumps("\n".join(lines), ensure_ascii=False)
    return f"__asm__({assembly});\nextern const char {symbol}[];\n"


def write_module(args: argparse.Namespace) -> None:
    path = args.source.resolve().relative_to(args.root.resolve())
    name = re.sub(r"^bench/|(?<=/)\d+_", "", path.with_suffix("").as_posix()).replace("/", "_")
    dialect, source = expand(args.root, DIALECT), expand(args.root, path)
    sets = define_sets(source.text)
    code, fields = '#include "backends/module.h"\n', f'.name = "{path}", .set_count = {len(sets)}'
    if path.suffix == ".cl":
        text_file = args.output.with_suffix(".cl")
        text_file.write_text(dialect.text + source.text, encoding="utf-8")
        code += embed(f"{name}_source", text_file)
        fields += f", .source = {name}_source"
    if args.nvcc and (targets := target_flags(source.text, args.arch.split(","))):
        unit, fatbin = args.output.with_suffix(".cu"), args.output.with_suffix(".fatbin")
        unit.write_text(cuda_unit(dialect.text, source.text, sets), encoding="utf-8")
        # Diagnostic 177 is for helpers that one define-set leaves unused.
        run_nvcc(args, "-fatbin", "-diag-suppress=177", *targets, unit, "-o", fatbin)
        code += embed(f"{name}_fatbin", fatbin)
        fields += f", .fatbin = {name}_fatbin"
    names = ", ".join(json.dumps(" ".join(defines)) for defines in sets)
    code += f"static const char *const sets[] = {{{names}}};\n"
    code += f"const Module {name}_module = {{{fields}, .sets = sets}};\n"
    args.output.write_text(code, encoding="utf-8")
    needed = " ".join(str(file).replace(" ", "\\ ") for file in dialect.files + source.files)
    args.depfile.write_text(f"{args.output}: {needed}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, required=True, help="the top of the source tree")
    parser.add_argument("--nvcc", help="without it, no CUDA code is built")
    parser.add_argument("--arch", default="", help="compute capabilities, such as 75,80,90")
    parser.add_argument("--werror", action="store_true")
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    if args.output.suffix == ".o":
        run_nvcc(args, "-c", "-Xcompiler=-fPIC", f"-I{args.root}", *target_flags("", args.arch.split(",")),
                 "-MD", "-MF", args.depfile, args.source, "-o", args.output)
    else:
        write_module(args)


if __name__ == "__main__":
    main()
