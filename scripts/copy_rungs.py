#!/usr/bin/env python3
"""Writes the files that `gpubench new --from` gives: each teaching rung as a file that stands alone.

A template in bench/user/copies/ holds a `solve`, and says what to take from the rung's own source. So a copy follows
its rung, and the build fails if a template names something that is gone. A template's lines are copied, except for:

    @rungs A B          the rungs that it makes. $RUNG is the name of one, and $NUMBER its place, from 1
    @if WORD...         up to @else or @end, only for these rungs or languages (c, cu, cl)
    @about FILE         the copy opens with FILE's opening comment
    @note TEXT          a further paragraph of that comment; a line that starts with blanks continues it
    @assume NAME=VALUE  settles the sources' #if lines on NAME; with no value, NAME is not defined
    @take FILE NAME...  the definitions of these names; with no name, all that were not taken before
    @edit OLD => NEW    a regular expression, which must match, in what the last @about or @take gave
    @inline NAME...     puts macros' bodies in their place
    @tunable NAME...    lets --define set these constants of an enum
    @template A,B F...  makes functions F templates over the constants A and B
    @device, @host      start a GPU rung's two parts. Both see what comes before them
    @include FILE       another template, from the same folder

Launches are written as in CUDA, without the stream.
"""

import argparse
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from copy_layout import WIDTH, lay_out, split_arguments, to_cuda, to_opencl_host
from embed_text import table

COMMENT = re.compile(r"/\*.*?\*/", re.S)
ADVICE = {
    "c": "",
    "cu": "",
    "cl": "KERNEL, THREAD_X and the like stand for CUDA's __global__, threadIdx.x and so on, so that the kernels run "
          "on CUDA and OpenCL. The part at the end is C for the host, and launches them.",
}


def settle_conditions(text: str, assumed: dict[str, str]) -> str:
    """Keeps only the live branch of each #if that tests an assumed name."""
    kept: list[str] = []
    stack: list[str] = []  # for each open #if: "open" if it stays, else "seeking", "live" or "done"
    for line in text.splitlines():
        word, name, wanted = "", "", None
        if match := re.match(r"#(ifndef|if|elif|else|endif)\b *(\w*)(?: == (\w+))?", line):
            word, name, wanted = match.groups()
        if word in ("if", "ifndef"):
            stack.append("seeking" if name in assumed else "open")
        if not word or stack[-1] == "open":
            kept += [line] if set(stack) <= {"open", "live"} else []
        elif word != "endif":
            value = assumed.get(name)
            holds = word == "else" or (not value if word == "ifndef" else value == (wanted or "1"))
            stack[-1] = "done" if stack[-1] != "seeking" else "live" if holds else "seeking"
        if word == "endif":
            stack.pop()
    return "\n".join(kept)


def definitions(text: str) -> list[str]:
    """The paragraphs of a file's top level, without its opening comment and its includes."""
    text = re.sub(r"\A/\*[\s\S]*?\*/|^(#include|#pragma once|// cuda:).*\n", "", text, flags=re.M)
    return [part.strip("\n") for part in re.split(r"\n\n+(?=\S)", text) if part.strip()]


def defines(definition: str, name: str) -> bool:
    """C declares a name before it uses it, so this finds the definition if they are tried in order."""
    return bool(re.search(rf"^\S.*\b{name}\b|^ +{name} = ", COMMENT.sub("", definition), re.M))


@dataclass
class Copy:
    root: Path
    language: str
    read: set[Path]
    about: list[str] = field(default_factory=list)
    parts: dict[str, list[str]] = field(default_factory=lambda: {"both": [], "device": [], "host": []})
    part: str = "both"
    assumed: dict[str, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    latest: list[str] = field(default_factory=list)  # @edit changes the piece of this at `latest_place`
    latest_place: int = 0

    def source(self, pattern: str) -> str:
        [path] = self.root.glob(pattern)
        self.read.add(path)
        return path.read_text(encoding="utf-8")

    def add(self, pieces: list[str], text: str) -> None:
        self.latest, self.latest_place = pieces, len(pieces)
        pieces.append(text)

    def change(self, pattern: str, replacement: str) -> None:
        for pieces in self.parts.values():
            pieces[:] = [re.sub(pattern, replacement, piece, flags=re.M) for piece in pieces]

    def find(self, pattern: str) -> re.Match[str]:
        match = re.search(pattern, "\n".join(sum(self.parts.values(), [])), re.M)
        if not match:
            raise ValueError(f"nothing matches {pattern}")
        return match

    def do_about(self, file: str) -> None:
        comment = re.sub(r"^(/\*| \*) ?", "", self.source(file).partition(" */")[0], flags=re.M)
        self.add(self.about, re.sub(r"(?<=\S)\n(?=\S)", " ", comment))

    def do_note(self, text: str) -> None:
        self.about.append(text)

    def do_assume(self, words: str) -> None:
        self.assumed |= {word.partition("=")[0]: word.partition("=")[2] for word in words.split()}

    def do_take(self, words: str) -> None:
        file, *names = words.split()
        found = definitions(settle_conditions(self.source(file), self.assumed))
        named = {next(one for one in found if defines(one, name)) for name in names}
        chosen = [one for one in found if one not in self.taken and (one in named or not names)]
        self.taken |= set(chosen)
        self.add(self.parts[self.part], "\n" + "\n\n".join(chosen) + "\n")

    def do_edit(self, rule: str) -> None:
        pieces, at = self.latest, self.latest_place
        old, _, new = rule.partition(" =>")
        pieces[at], count = re.subn(old, new.removeprefix(" "), pieces[at], flags=re.M)
        if not count:
            raise ValueError("it matches nothing")

    def do_inline(self, names: str) -> None:
        for name in names.split():
            definition = rf"(?:^/\*(?:(?!\*/)[\s\S])*\*/\n)?^#define {name} ((?:.*\\\n)*.*)\n?"
            body = re.sub(r"\s*\\\n\s*", " ", self.find(definition)[1]).strip()
            self.change(definition, "")
            self.change(rf"\b{name}\b", body)

    def do_tunable(self, names: str) -> None:
        for name in names.split():
            enum = self.find(rf"^enum {{ (.*\b{name} = .*) }};(.*)")
            members = split_arguments(enum[1])
            [mine] = [member for member in members if member.startswith(f"{name} = ")]
            rest = ", ".join(member for member in members if member != mine)
            macro = f"#ifndef {name}\n#define {mine.replace(' = ', ' ')}\n#endif"
            self.change(re.escape(enum[0]), macro + (f"\nenum {{ {rest} }};{enum[2]}" if rest else ""))

    def do_template(self, words: str) -> None:
        constants, *functions = words.split()
        parameters = ", ".join(f"u32 {name}" for name in constants.split(","))
        for name in functions:
            self.change(f"^{re.escape(self.find(rf'^(KERNEL|DEVICE) void {name}[(]')[0])}",
                        rf"template <{parameters}>\n\g<0>")
            self.change(rf"^( +{name})\(", rf"\1<{constants.replace(',', ', ')}>(")

    def opening(self, workload: str) -> str:
        options = " --type=tf32" if "solve_tf32" in "".join(self.parts["host"]) else ""
        commands = "".join(f"    gpubench {verb} {workload}{options} --source=THIS_FILE\n"
                           for verb in ("verify", "run"))
        lines: list[str] = []
        for paragraph in "\n\n".join([*self.about, ADVICE[self.language], commands]).split("\n\n"):
            if paragraph.strip():
                lines += [*(paragraph.splitlines() if paragraph[0] == " " else textwrap.wrap(paragraph, WIDTH - 3)), ""]
        return "/*" + "".join(f" * {line}".rstrip() + "\n" for line in lines[:-1])[2:] + " */\n"

    def text(self, workload: str) -> str:
        both, device, host = ("\n".join(pieces).strip("\n") for pieces in self.parts.values())
        if self.language == "cl":
            body = (f"{both}\n\n#ifndef GPUBENCH_HOST\n#include <gpubench_dialect.h>\n\n{device}\n\n"
                    f"#else\n#include <gpubench.h>\n\n{to_opencl_host(host)}\n\n#endif")
        else:
            body = f"#include <gpubench.h>\n{both}\n\n{device}\n\n{host}"
        return self.opening(workload) + lay_out(to_cuda(body) if self.language == "cu" else body)


def template_lines(path: Path, words: set[str], read: set[Path]) -> Iterator[str]:
    """Those that apply, with other templates included."""
    read.add(path)
    applies: list[bool] = []
    for line in re.sub(r"^@note.*(\n +.*)+", lambda note: " ".join(note[0].split()), path.read_text(encoding="utf-8"),
                       flags=re.M).splitlines():
        if line.startswith("@if "):
            applies.append(bool(words & set(line.split())))
        elif line == "@else":
            applies[-1] = not applies[-1]
        elif line == "@end":
            applies.pop()
        elif all(applies) and line.startswith("@include "):
            yield from template_lines(path.with_name(line.split()[1]), words, read)
        elif all(applies) and not line.startswith("@rungs "):
            yield line


def make_copy(copy: Copy, template: Path, rung: str, number: int) -> None:
    for line in template_lines(template, {rung, copy.language}, copy.read):
        line = line.replace("$RUNG", rung).replace("$NUMBER", str(number))
        directive, _, rest = line.partition(" ")
        try:
            if line in ("@device", "@host"):
                copy.part = line[1:]
            elif line.startswith("@"):
                getattr(copy, f"do_{directive[1:]}")(rest)
            else:
                copy.parts[copy.part].append(line)
        except (ValueError, StopIteration) as error:
            raise SystemExit(f"{template}: '{line}' no longer fits the source of {rung}: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, required=True, help="the top of the source tree")
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument("header", type=Path)
    parser.add_argument("templates", type=Path, nargs="+", help="named WORKLOAD.cpu, WORKLOAD.gpu or WORKLOAD.cuda")
    args = parser.parse_args()
    copies: dict[str, str] = {}
    read: set[Path] = set()
    for template in args.templates:
        rungs = template.read_text(encoding="utf-8").partition("\n")[0].split()[1:]
        for language in {".cpu": ["c"], ".gpu": ["cu", "cl"], ".cuda": ["cu"]}[template.suffix]:
            for number, rung in enumerate(rungs, start=1):
                copy = Copy(args.root, language, read, assumed={"IS_CUDA": "1"} if language == "cu" else {})
                make_copy(copy, template, rung, number)
                copies[f"{template.stem}/{rung}.{language}"] = copy.text(template.stem)
    args.header.write_text(table("embedded_copies", copies), encoding="ascii")
    needed = " ".join(str(file).replace(" ", "\\ ") for file in sorted(read))
    args.depfile.write_text(f"{args.header}: {needed}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
