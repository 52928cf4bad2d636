"""For copy_rungs.py: respells a rung's code in the language of its copy, and lays it out again."""

import re

WIDTH = 110

# What backends/dialect.h means on CUDA, in the words that a CUDA programmer would use.
CUDA_WORDS = {
    "KERNEL": "__global__", "DEVICE": "__device__ __forceinline__", "SHARED": "__shared__", "RESTRICT": "__restrict__",
    "BOUNDS": "__launch_bounds__", "BARRIER": "__syncthreads", "WARP_BARRIER": "__syncwarp", "ATOMIC_ADD": "atomicAdd",
    "UNROLL": "#pragma unroll", "NO_UNROLL": "#pragma unroll 1", "IN_FIRST_WARP": "threadIdx.x < 32",
    "THREAD_X": "threadIdx.x", "THREAD_Y": "threadIdx.y", "THREADS_X": "blockDim.x", "THREADS_Y": "blockDim.y",
    "BLOCK_X": "blockIdx.x", "BLOCKS_X": "gridDim.x",
    "u8": "uint8_t", "u16": "uint16_t", "u32": "uint32_t", "u64": "uint64_t", "i32": "int32_t", "f32": "float",
}
CUDA_PHRASES = {
    r"\b(GLOBAL|LOCAL) ": "",
    r"\s+SHARED_PARAMETER\(\w+, \w+\)": "",
    r"SHARED_OPEN\((\w+), (\w+)\)": r"extern __shared__ \1 \2[]",
    r"MAKE\((\w+)\)": r"make_\1",
    r">>>": ", context->stream>>>",
    r"context->is_gpu \? (\w+) : \w+": r"\1",
    r'gpubench_block\(context, "?\w+"?, (.+)\);': r"context->block ? context->block : \1;",
    r'gpubench_wave\(context, "(\w+)"': r"blocks_at_once(\1",
}
LAUNCH = re.compile(r"(\w+(?:<[\w, ]+>)?)<<<(.*?)>>>\((.*?)\);", re.S)


def split_arguments(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    arguments, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return [" ".join(argument.split()) for argument in arguments]


def to_cuda(text: str) -> str:
    text = LAUNCH.sub(lambda m: f"{m[1]}<<<{', '.join([*split_arguments(m[2]), '0'][:3])}>>>({m[3]});", text)
    for phrase, replacement in CUDA_PHRASES.items():
        text = re.sub(phrase, replacement, text)
    text = re.sub(r"(\\\n *)UNROLL", r'\1_Pragma("unroll")', text)
    return re.sub(r'"[^"\n]*"|\w+', lambda word: CUDA_WORDS.get(word[0], word[0]), text)


def to_opencl_host(text: str) -> str:
    """A launch takes any pointer, so casts go; the host does not see the kernels' types."""

    def launch(match: re.Match[str]) -> str:
        blocks, threads, *shared = split_arguments(match[2])
        threads = re.sub(r"^dim3\((.*)\)$", r"\1", threads)
        grid = ", ".join([f"{{{blocks}}}", f"{{{threads}}}", *shared])
        arguments = re.sub(r"\(\w+ \*\)", "", match[3])
        return f'gpubench_launch(context, "{match[1]}", ((gpubench_grid){{{grid}}}), {arguments});'

    return LAUNCH.sub(launch, text)


def wrap_call(line: str) -> str:
    """Breaks a long signature, call or declaration between its items, which line up under the first."""
    match = (re.fullmatch(r"( +\w+ )(\w+ = .*)(;)", line) or
             re.fullmatch(r"(.*>>>\(|(?:.*__launch_bounds__\(.*?\))?[^(]*\()(.*)(\);|\) \{)", line))
    if len(line) <= WIDTH or not match:
        return line
    head, arguments = match[1], [argument + "," for argument in split_arguments(match[2])]
    arguments[-1] = arguments[-1][:-1] + match[3]
    hangs = len(head) > WIDTH * 2 // 3
    indent = " " * (len(line) - len(line.lstrip()) + 4 if hangs else len(head))
    lines = [head, indent + arguments[0]] if hangs else [head + arguments[0]]
    for argument in arguments[1:]:
        if len(lines[-1]) + 1 + len(argument) <= WIDTH:
            lines[-1] += " " + argument
        else:
            lines.append(indent + argument)
    return "\n".join(lines)


def lay_out(text: str) -> str:
    """Gathers the C library's includes after gpubench's, and mends the lines that respelling has changed."""
    standard = re.compile(r"^#include <(?!gpubench).*\n", re.M)
    includes = "".join(standard.findall(text))
    text = standard.sub("", text).replace("#include <gpubench.h>\n", f"#include <gpubench.h>\n{includes}\n")
    text = re.sub(r"^\w.*\(.*,\n(?: +.*,\n)* +.*\) \{$", lambda signature: " ".join(signature[0].split()), text,
                  flags=re.M)
    text = re.sub(r"(.*?) *\\$", lambda line: f"{line[1]:{WIDTH - 2}} \\", text, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(wrap_call, text.strip("\n").splitlines()))) + "\n"
