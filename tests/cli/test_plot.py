"""`gpubench plot` and the gnuplot scripts, judged by the text in the pictures that they draw."""

import csv
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import pytest

Gpubench = Callable[..., "subprocess.CompletedProcess[str]"]
Draw = Callable[..., list[str]]

ROOT = Path(__file__).resolve().parents[2]
FIXTURE = ROOT / "tests" / "data" / "results-format-1.csv"


def row(elements: int = 1024, **changes: object) -> dict[str, object]:
    """The fixture's first row, changed."""
    with FIXTURE.open(encoding="utf-8", newline="") as file:
        return {**next(csv.DictReader(file)), "size": elements, "elements": elements, **changes}


def sweep(**changes: object) -> list[dict[str, object]]:
    return [row(size, **changes) for size in (2**10, 2**15, 2**20)]


def save(path: Path, rows: list[dict[str, object]]) -> str:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def texts(svg: Path) -> list[str]:
    return ["".join(text.itertext()).strip() for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def run_script(folder: Path, results: str) -> list[str]:
    command = ["gnuplot", "-c", str(ROOT / "scripts" / "plot.gp"), results, "alone.svg"]
    subprocess.run(command, cwd=folder, check=True)
    return texts(folder / "alone.svg")


@pytest.fixture
def draw(gpubench: Gpubench, tmp_path: Path) -> Draw:
    def run(*arguments: str) -> list[str]:
        gpubench("plot", *arguments, f"--output={tmp_path / 'plot.svg'}")
        return texts(tmp_path / "plot.svg")

    return run


def test_format_1_gives_a_panel_per_workload_and_device(draw: Draw) -> None:
    assert set(draw(str(FIXTURE))) >= {
        "reduction on cuda: Example GPU", "k0", "tuned", "cub (library)", "ceiling, 4400 GB/s",
        "time (median)", "throughput (GB/s)", "10 µs", "size",
        "fft on openmp: Exämple CPU, 16 cores", "throughput (GFLOP/s)", "91 µs", "wrong",
    }


def test_the_script_works_alone(tmp_path: Path) -> None:
    drawn = set(run_script(tmp_path, str(FIXTURE)))
    assert drawn >= {"reduction on cuda: Example GPU", "cub (library)", "ceiling", "91 µs", "wrong"}


@pytest.mark.parametrize(("name", "magic"), [("a.png", b"\x89PNG"), ("it's `a`.PDF", b"%PDF")])
def test_other_formats(gpubench: Gpubench, tmp_path: Path, name: str, magic: bytes) -> None:
    gpubench("plot", str(FIXTURE), f"--output={tmp_path / name}")
    assert (tmp_path / name).read_bytes().startswith(magic)


def test_without_output_it_draws_in_the_terminal(gpubench: Gpubench) -> None:
    drawn = gpubench("plot", str(FIXTURE)).stdout
    assert all(part in drawn for part in ("T  tuned", "2^10", "throughput (GB/s)", "####"))


def test_a_spreadsheet_copy_gives_the_same_picture(gpubench: Gpubench, tmp_path: Path) -> None:
    with FIXTURE.open(encoding="utf-8", newline="") as file:
        rows = [[cell.replace(".", ",") for cell in reversed(line)] for line in csv.reader(file)]
    with (tmp_path / "copy.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Results"], [], *rows])
    assert gpubench("plot", str(tmp_path / "copy.csv")).stdout == gpubench("plot", str(FIXTURE)).stdout


@pytest.mark.parametrize("column", ["threads", "block"])
def test_what_was_swept_is_the_x_axis(gpubench: Gpubench, draw: Draw, tmp_path: Path, column: str) -> None:
    rows = [row(1024, **{column: count}) for count in (32, 64, 128)] + [row(variant="cub")]
    results = save(tmp_path / "r.csv", rows)
    assert set(draw(results)) >= {column, "32", "64", f"cub, default {column}"}
    assert f"cub, default {column}" in gpubench("plot", results).stdout


def test_a_parameter_can_be_the_x_axis(draw: Draw, tmp_path: Path) -> None:
    results = save(tmp_path / "r.csv", [row(params=f"batch={batch}") for batch in (2, 8)])
    assert set(draw(results, "--x=batch", "--y=of_peak")) >= {"batch", "8", "share of the ceiling"}


def test_whatever_differs_makes_a_series(draw: Draw, tmp_path: Path) -> None:
    old = save(tmp_path / "old.csv", sweep() + sweep(type="f64") + sweep(params="op=a%20b"))
    new = save(tmp_path / "new.csv", sweep())
    assert set(draw(old, new)) >= {
        "k0, f32, op=sum, old.csv", "k0, f64, op=sum, old.csv", "k0, f32, op=a b, old.csv", "k0, f32, op=sum, new.csv",
    }


def test_a_shared_ceiling_is_not_named_after_one_rung(draw: Draw, tmp_path: Path) -> None:
    rows = sweep(variant="k0") + sweep(variant="k1") + sweep(variant="tuned", ceiling=9000)
    names = [text.partition(",")[0] for text in draw(save(tmp_path / "r.csv", rows)) if text.startswith("ceiling")]
    assert names == ["ceiling", "ceiling for tuned"]


def test_shapes_with_as_many_elements_stay_apart(draw: Draw, tmp_path: Path) -> None:
    rows = [row(a * b, size=f"{a}x{b}") for a, b in [(32, 32), (64, 64), (16, 64), (32, 128)]]
    assert set(draw(save(tmp_path / "r.csv", rows))) >= {"k0, shape=1:1", "k0, shape=1:4"}


def test_hosts_get_their_own_panels(draw: Draw, tmp_path: Path) -> None:
    drawn = draw(save(tmp_path / "r.csv", sweep(host="a") + sweep(host="b")))
    assert drawn.count("reduction on cuda: Example GPU") == 2


def test_where_selects_rows(draw: Draw) -> None:
    drawn = draw(str(FIXTURE), "--where=variant=tuned,cub", "--where=size=2^20")
    assert "5.26 µs" in drawn and "cub (library)" in drawn and "k0" not in drawn


@pytest.mark.parametrize("sizes", [[1024], [1024, 4096]])
@pytest.mark.parametrize(
    "name", ["`touch x`", "'`touch x`'", "<script>&amp;", "a_b^{c}@d%s", 'a, "b" #c', "a\\n\\", "=1+1",
             "<![CDATA[µ]]> b]]]>", "a&#x3c;b&#60;&#x", "</text><!--"]
)
def test_text_stays_text(
    draw: Draw, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str, sizes: list[int]
) -> None:
    monkeypatch.chdir(tmp_path)
    results = save(tmp_path / "r.csv", [row(size, device=name, variant=name, unit=name) for size in sizes])
    assert set(draw(results)) >= {name, f"reduction on cuda: {name}", f"throughput ({name})"}
    run_script(tmp_path, results)
    assert not (tmp_path / "x").exists()


def test_a_series_field_puts_the_backends_on_one_chart(gpubench: Gpubench, draw: Draw, tmp_path: Path) -> None:
    cpu = {"backend": "cpu", "device": "Chip", "cache": "warm"}
    results = save(tmp_path / "r.csv", sweep() + sweep(variant="tuned") + sweep(variant="plain", median_ns=9e5, **cpu)
                   + sweep(variant="tuned", **cpu))
    drawn = draw(results, "--series=backend", "--against=cpu/plain", "--title=<Ours> & 100%")
    assert drawn.count("speed-up over cpu/plain") == 1 and not any("k0" in text for text in drawn)
    assert set(drawn) >= {"<Ours> & 100%", "cuda, Example GPU", "cpu, Chip", "100x"}
    assert "cuda, k0, Example GPU" in draw(results, "--series=backend", "--where=variant=k0,tuned")


def test_a_ladder_has_its_steps_and_ideas(gpubench: Gpubench, draw: Draw, tmp_path: Path) -> None:
    rungs = [row(variant=f"k{number}", median_ns=time, samples=1) for number, time in enumerate([12e3, 6e3, 2e3])]
    results = save(tmp_path / "r.csv", rungs)
    drawn = draw(results, "--against=k0", "--ideas")
    assert [text for text in drawn if text.endswith("x")] == ["1.00x", "2.00x", "6.00x", "2.00x", "3.00x"]
    idea = "k2: sequential addressing: no bank conflicts"
    assert idea in drawn and idea in gpubench("plot", results, "--ideas").stdout


def test_dates_join_the_files_of_a_history(gpubench: Gpubench, draw: Draw, tmp_path: Path) -> None:
    nights = [save(tmp_path / f"{day}.csv", [row(date=f"2026-03-{day:02}T02:00:00Z", label=f"c{day}")])
              for day in (9, 1, 5)]
    drawn = draw(*nights, "--x=date")
    assert drawn.count("k0") == 1 and "date (UTC)" in drawn and any(text.startswith("2026-03-0") for text in drawn)
    assert "2026-03-0" in gpubench("plot", *nights, "--x=date").stdout
    assert [text for text in draw(*nights, "--x=label") if text in ("c1", "c5", "c9")] == ["c9", "c1", "c5"]


def test_hosts_share_an_axis_that_names_the_outlier(draw: Draw, tmp_path: Path) -> None:
    odd = "`touch x`%s_{a}&#60;"
    rows = [row(host=odd, median_ns=9e4) if number == 77 else row(host=f"n{number}") for number in range(300)]
    drawn = draw(save(tmp_path / "r.csv", rows), "--x=host")
    assert drawn.count("reduction on cuda: Example GPU") == 1 and odd in drawn and "n76" not in drawn


def test_node_checks_give_their_measured_tests(gpubench: Gpubench, draw: Draw, tmp_path: Path) -> None:
    with (ROOT / "results/h100/burn-in.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    statuses = {"f64": "skipped", "units": "wrong"}
    nodes = [save(tmp_path / f"{host}.csv",
                  [{**one, "host": host, "status": statuses.get(one["variant"], "ok")} for one in rows])
             for host in "ab"]
    assert gpubench("plot", *nodes, "--x=host").stderr == ""
    names = {text.split(",")[0].split(" ")[0] for text in draw(*nodes, "--x=host", "--y=rate")}
    assert names >= {"read", "load", "units"} and not names & {"timeline", "devices", "f64", "ecc"}
    assert "timeline" in " ".join(draw(nodes[0], "--x=elapsed_s", "--y=rate"))


def test_too_many_series_become_small_multiples(draw: Draw, tmp_path: Path) -> None:
    rows = [one for batch in range(1, 9) for number in range(8)
            for one in sweep(variant=f"k{number}", params=f"batch={batch}")]
    drawn = draw(save(tmp_path / "r.csv", rows))
    assert drawn.count("k7") == 8 == len([text for text in drawn if "batch=" in text])


def test_damage_is_reported(gpubench: Gpubench, tmp_path: Path) -> None:
    results = save(tmp_path / "r.csv", sweep() + [row()])
    with open(results, "a", encoding="utf-8") as file:
        file.write("1,reduction,k")
    warnings = gpubench("plot", results).stderr
    assert "line 6 is cut off" in warnings and "1 row repeats" in warnings


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--output=plot.gif", ".svg, .png or .pdf"),
        ("--x=colour", "batch"),
        ("--y=variant", "median_ns"),
        ("--series=bakend", "did you mean 'backend'?"),
        ("--against=k9", "k0, tuned, cub"),
        ("--where=variant", "has no '='"),
        ("--where=variant=tuned,k9", "k0, tuned, cub"),
        ("--where=status=skipped", "nothing to plot"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_requests(gpubench: Gpubench, argument: str, cause: str) -> None:
    assert cause in gpubench("plot", str(FIXTURE), argument, status=2).stderr


def test_without_gnuplot_it_says_how_to_install_it(gpubench: Gpubench, tmp_path: Path) -> None:
    failure = gpubench("plot", str(FIXTURE), status=3, env={**os.environ, "PATH": str(tmp_path)})
    assert "apt install gnuplot" in failure.stderr


def test_a_failing_gnuplot_leaves_the_old_picture(gpubench: Gpubench, tmp_path: Path) -> None:
    (tmp_path / "gnuplot").write_text("#!/bin/sh\necho half\necho 'no such terminal' >&2\nexit 1\n")
    (tmp_path / "gnuplot").chmod(0o755)
    picture = tmp_path / "plot.svg"
    picture.write_text("old")
    environment = {**os.environ, "PATH": str(tmp_path)}
    failure = gpubench("plot", str(FIXTURE), f"--output={picture}", status=3, env=environment)
    assert "no such terminal" in failure.stderr and picture.read_text() == "old"
