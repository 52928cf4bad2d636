"""Describe the CUDA toolkit that an nvcc belongs to, for meson.build.

Usage: find_cuda.py NVCC ARCH... It prints a line each: the include folder, the library folder, the major version, and
nvcc's flags for the compute capabilities named. `auto` names the local cards, or else a spread.
"""

import re
import subprocess
import sys
from pathlib import Path

# Code for 80 also runs on 86, 87 and 89. The last one gets PTX too, which later cards compile as they load it. Each
# one adds most of a minute to a build.
SPREAD = [80, 90]
OLDEST = 75


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError:
        return ""
    return done.stdout + done.stderr if done.returncode == 0 else ""


def target_flags(nvcc: str, names: list[str]) -> list[str]:
    known = [int(name) for name in re.findall(r"compute_(\d+)", output_of(nvcc, "--list-gpu-arch"))]
    if names == ["auto"]:
        cards = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
        local = [int(major + minor) for major, minor in re.findall(r"^(\d+)\.(\d)$", cards, re.M)]
        chosen = [max(arch for arch in known if arch <= card) for card in local if card >= OLDEST] or SPREAD
    elif names and all(name.isdigit() and int(name) in known and int(name) >= OLDEST for name in names):
        chosen = [int(name) for name in names]
    else:
        valid = ", ".join(str(arch) for arch in sorted(known) if arch >= OLDEST)
        sys.exit(f"-Dgpu_arch={','.join(names)}: give auto, or some of {valid}")
    native = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in sorted(set(chosen))]
    return [*native, f"-gencode=arch=compute_{max(chosen)},code=compute_{max(chosen)}"]


def main(nvcc: str, names: list[str]) -> str | None:
    release = re.search(r"release (\d+)\.", output_of(nvcc, "--version"))
    if not release or int(release[1]) < 12:
        return f"{nvcc} is older than CUDA 12.0; put a newer nvcc on PATH, or pass -Dcuda=disabled"
    # nvcc may be a wrapper, such as ccache's, so the real one is asked where it lives.
    here = re.search(r"^#\$ _HERE_=(.+)$", output_of(nvcc, "--dryrun", "-E", "any.cu"), re.M)
    top = (Path(here[1], "nvcc") if here else Path(nvcc)).resolve().parent.parent
    for home in [top, *sorted(top.glob("targets/*")), Path("/usr")]:
        libraries = [path for place in ("lib64", "lib", "lib/*-linux-gnu")
                     for path in home.glob(f"{place}/libcudart_static.a")]
        if libraries and (home / "include/cuda_runtime_api.h").exists():
            print(home / "include", libraries[0].parent, release[1], " ".join(target_flags(nvcc, names)), sep="\n")
            return None
    return f"found no cuda_runtime_api.h and libcudart_static.a beside {nvcc}; install the whole toolkit"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
