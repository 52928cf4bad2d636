"""Runs what docs/tutorial.md and examples/github-gate.yml tell their readers to run."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUBENCH_CACHE", str(tmp_path / "cache"))


def bash(script, **env):
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=os.environ | env, text=True, check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=800)


def wrap(path, build, body):
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text(f'#!/bin/bash\n{body}\nexec {build}/gpubench "$@"\n')
    Path(path).chmod(0o755)


def test_the_workflow_gates_a_users_file(gpubench, build):
    workflow = (ROOT / "examples/github-gate.yml").read_text()
    steps = {name: textwrap.dedent(script)
             for name, script in re.findall(r"- name: (.*)\n +run: \|\n((?: {10}.*\n)+)", workflow)}
    env = dict(re.findall(r"^  ([A-Z_]+): (.*?) #", workflow, re.M)) | {"GITHUB_STEP_SUMMARY": "summary"}
    env["RUN_ARGUMENTS"] = env["RUN_ARGUMENTS"].replace("128,512", "8 --max-time=0.01")
    wrap("gpubench/build/gpubench", build, """case $1 in
        verify) set -- "$@" --quick --backend=cpu ;;
        ab) set -- ab --rounds=3 --budget=0 "${@:2}" ;;
    esac""")
    old, new = (Path(side, env["KERNEL"]) for side in ("old", "new"))
    for path in (old, new):
        path.parent.mkdir(parents=True)
    gpubench("new", "matmul", new)
    starter = new.read_text()
    assert bash(steps["Check the answers"] + steps["Compare the speeds"], **env).returncode == 0
    assert "nothing to compare" in Path("summary").read_text()

    old.write_text(starter)
    new.write_text("#include <unistd.h>\n" + starter.replace("#pragma omp", "usleep(2000);\n#pragma omp"))
    assert bash(steps["Compare the speeds"], **env).returncode == 1 and "slower" in Path("summary").read_text()
    new.write_text(starter.replace("l < k", "l < k / 8 * 8"))
    assert "WRONG: new" in bash(steps["Check the answers"], **env).stdout


def follow(kind, text, before, output):
    """Does what one block of the tutorial says. `output` is what the latest commands printed."""
    file = re.findall(r"`([\w.]+)`:\n\n$", before)
    if kind == "c":
        Path(file[0]).write_text(text)
    elif kind == "diff":
        old, new = (line[1:] for line in text.splitlines())
        assert old in Path(file[0]).read_text()
        Path(file[0]).write_text(Path(file[0]).read_text().replace(old, new))
    elif kind == "text":
        for line in text.splitlines():
            assert re.search("^" + ".*".join(map(re.escape, line.split("..."))) + "$", output, re.M), output


def test_the_tutorial(build, backends):
    if "opencl" not in backends or not shutil.which("gnuplot"):
        pytest.skip("needs OpenCL and gnuplot")
    # The commands are the tutorial's own, but for smaller sizes, fewer builds and one sample of each case.
    wrap("bin/gpubench", build, r"""set -- "${@/=256/=32}"; set -- "${@/32:512/16:32}"
        set -- "${@/2^10:2^20:4/256:512}"; set -- "${@/=2^[12][08]/=512}"
        set -- "${@/,coalesced,shared/}"; set -- "${@/TILE=8,16,32/TILE=32}"; set -- "${@/ITEMS=4,8/ITEMS=4}"
        [[ $1 = run ]] && set -- "$@" --rounds=1 --min-time=0 --max-time=1 --no-ceilings""")
    blocks = re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    output = everything = ""
    for (before, kind, text), (_, _, following) in zip(blocks, blocks[1:]):
        if kind == "sh":
            done = bash(text, CFLAGS="-O1", PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}")
            assert done.returncode == following.startswith("WRONG"), done.stdout
            output, everything = done.stdout, everything + done.stdout
        else:
            follow(kind, text, before, output)
    assert "\nmine at 32x32x32: " in everything and "TILE=32" in everything
    for plot in ("matmul.svg", "sort.svg"):
        assert all(name in Path(plot).read_text() for name in ("opencl", "openmp"))
