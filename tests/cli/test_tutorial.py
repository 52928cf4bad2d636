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
