"""The program away from its checkout."""

import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


def sweep_and_plot(gpubench, program, folder):
    away = ["env", "-C", folder]
    gpubench("run", "wordcount", "--shmoo=1K:4K", "--quick", "--max-memory=1M", "--csv=r.csv", program=program,
             wrapper=away)
    gpubench("plot", "r.csv", "--output=r.svg", program=program, wrapper=away)
    return (folder / "r.svg").read_text()


def test_meson_install(gpubench, build, tmp_path):
    subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", tmp_path], check=True)
    assert "tuned" in sweep_and_plot(gpubench, next(tmp_path.glob("**/bin/gpubench")), tmp_path)
    assert "\\-\\-max\\-radius" in next(tmp_path.glob("**/man1/gpubench.1")).read_text()


@pytest.mark.parametrize("line, expected", [
    ("gpubench co", "compile compare completion"),
    ("gpubench run wo", "wordcount"),
    ("gpubench run --pip", "--pipeline"),
    ("gpubench compare --th", "--threshold="),
    ("gpubench run fft --op = hi", "highpass"),
    ("gpubench run --backend = cpu,open", "cpu,openmp cpu,opencl"),
])
def test_completion(gpubench, line, expected):
    script = gpubench("completion").stdout
    script += 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _gpubench; echo "${COMPREPLY[@]}"'
    assert gpubench("-c", script, "bash", *line.split(), program="bash").stdout.strip() == expected


def test_bundle_can_be_moved(gpubench, build, tmp_path):
    subprocess.run([SCRIPTS / "bundle", "--no-nvrtc", build, tmp_path / "made"], check=True)
    moved = (tmp_path / "made").rename(tmp_path / "moved here")
    libraries = subprocess.run(["ldd", moved / "gpubench"], capture_output=True, text=True, check=True).stdout
    assert f"{moved}/lib/libcsv" in libraries and not list(moved.glob("lib/libc.so*"))
    assert "tuned" in sweep_and_plot(gpubench, moved / "gpubench", tmp_path)


def test_bundle_leaves_a_foreign_folder_alone(build, tmp_path):
    (tmp_path / "lib").mkdir()
    assert subprocess.run([SCRIPTS / "bundle", build, tmp_path], check=False).returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["lib"]
