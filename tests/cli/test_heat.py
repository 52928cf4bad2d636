"""Heat against the analytic solution, and its inversion."""

import numpy as np
import pytest

RADIUS, CONDUCTIVITY, HEAT_CAPACITY, START, BATH = 0.010, 22, 8400 * 550, 850, 25
ANGLES = (np.arange(400) + 0.5) * np.pi / 400
ONE_CORE = ["--backend=cpu", "--variant=tuned", "--step=0.025", "--no-ceilings", "--max-time=100"]
SMALL_SEARCH = ["--heights=1", "--times=2", "--size=16", "--iterations=50"]


def bessel(order, x):
    return np.cos(order * ANGLES - np.multiply.outer(x, np.sin(ANGLES))).mean(axis=-1)


def long_cylinder(h, radius, times):
    """The series solution, whose roots solve x J1(x) = Bi J0(x)."""
    grid = np.linspace(1e-6, 60, 6000)
    gap = grid * bessel(1, grid) - h * RADIUS / CONDUCTIVITY * bessel(0, grid)
    at = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    roots = grid[at] - gap[at] * (grid[1] - grid[0]) / (gap[at + 1] - gap[at])
    weights = 2 * bessel(1, roots) / roots / (bessel(0, roots) ** 2 + bessel(1, roots) ** 2)
    decay = np.exp(-np.outer(times, roots ** 2) * CONDUCTIVITY / HEAT_CAPACITY / RADIUS ** 2)
    return BATH + (START - BATH) * decay @ (weights * bessel(0, roots * radius / RADIUS))


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("h", [500, 5000])
def test_the_middle_follows_the_bessel_series(rows, backends, tmp_path, backend, h):
    if backend not in backends:
        pytest.skip("built without OpenCL")
    rows("heat", f"--h={h}", "--probes=0:112.5,5:112.5,10:112.5", f"--backend={backend}", "--variant=tuned",
         "--no-ceilings", f"--output={tmp_path}/curves.npy")
    curves = np.load(tmp_path / "curves.npy")
    curves = curves[curves[:, 0] >= 1]
    assert curves[-1, 0] == 40
    for column, radius in enumerate([0, 0.005, 0.010], start=1):
        assert np.abs(curves[:, column] - long_cylinder(h, radius, curves[:, 0])).max() < 0.01 * (START - BATH)


def test_the_inversion_refits_synthetic_curves(rows):
    found, = rows("heat", "--op=invert", "--backend=cpu", "--variant=tuned", "--steps=800", "--step=0.025",
                  "--max-time=100", "--no-ceilings")
    assert found["samples"] == "1" and float(found["answer"][4:-1]) < 2


def test_the_coefficients_of_a_users_curves_are_recovered(rows, tmp_path):
    (tmp_path / "table.csv").write_text("bottom,top\n1000,3000\n4000,2000\n")
    model = ["--backend=cpu", "--variant=tuned", "--step=0.025", "--probes=9:20,9:200", "--no-ceilings"]
    rows("heat", f"--input={tmp_path}/table.csv", "--steps=400", *model, f"--output={tmp_path}/curves.csv")
    header, *lines = (tmp_path / "curves.csv").read_text().splitlines()
    assert header == "time,r9_z20,r9_z200"
    # Every other reading, as a German spreadsheet saves it.
    saved = "\r\n".join(line.replace(",", ";").replace(".", ",") for line in [header, *lines[::2]])
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-8-sig")
    rows("heat", "--op=invert", f"--input={tmp_path}/saved.csv", "--heights=2", "--times=2", "--size=48", *model,
         "--max-time=100", f"--output={tmp_path}/fit.csv")
    fit = np.genfromtxt(tmp_path / "fit.csv", delimiter=",", names=True)
    assert np.allclose([fit["h_z0"][[0, -1]], fit["h_z225"][[0, -1]]], [[1000, 4000], [3000, 2000]], rtol=0.03)
    assert np.abs(fit["measured_r9_z20"] - fit["fitted_r9_z20"]).max() < 2


@pytest.fixture(name="quench")
def fixture_quench(rows, tmp_path):
    """The headings and rows of curves whose start and probes are not the defaults."""
    rows("heat", "--h=2500", "--start=640", "--probes=3:40,9.5:2.5", "--steps=200", *ONE_CORE,
         f"--output={tmp_path}/curves.csv")
    header, *lines = (tmp_path / "curves.csv").read_text().splitlines()
    return header.split(","), np.loadtxt(lines, delimiter=",")


def invert(rows, folder, headings, curves, *options):
    """Gives the row and the fit, which must have found the coefficient."""
    np.savetxt(folder / "in.csv", curves, "%.10g", ",", header=",".join(headings), comments="")
    found, = rows("heat", "--op=invert", f"--input={folder}/in.csv", *SMALL_SEARCH, *ONE_CORE, *options,
                  f"--output={folder}/fit.csv")
    fit = np.genfromtxt(folder / "fit.csv", delimiter=",", names=True, deletechars="")
    assert found["status"] == "ok" and float(found["answer"][4:-1]) < 0.5
    assert np.allclose(fit["h_z112.5"][[-150, -1]], 2500, rtol=0.03)
    return found, fit


def test_curves_give_their_own_probes_and_start(rows, tmp_path, quench):
    headings, curves = quench
    found, fit = invert(rows, tmp_path, headings, curves)
    assert fit["fitted_r3_z40"][0] == 640 and np.array_equal(fit["measured_r9.5_z2.5"], curves[:, 2])
    told, _ = invert(rows, tmp_path, headings, curves, "--start=640", "--probes=3:40,9.5:2.5")
    assert told["answer"] == found["answer"]
    again, = rows("heat", "--op=invert", f"--input={tmp_path}/fit.csv", *SMALL_SEARCH, *ONE_CORE)
    assert again["answer"] == found["answer"]


def test_columns_may_come_in_any_order(rows, tmp_path, quench):
    headings, curves = quench
    _, fit = invert(rows, tmp_path, headings[::-1], curves[:, ::-1])
    assert np.array_equal(fit["measured_r3_z40"], curves[:, 1])


def test_a_log_may_begin_at_any_time(rows, tmp_path, quench):
    headings, curves = quench
    _, fit = invert(rows, tmp_path, headings, curves + [300, 0, 0])
    assert fit["time"][0] == 300 and len(fit) == len(curves)
    invert(rows, tmp_path, headings, np.vstack([[-2, 640, 640], curves]))


def test_a_log_that_missed_the_start_needs_it(rows, refused, tmp_path, quench):
    headings, curves = quench
    invert(rows, tmp_path, headings, curves[4:], "--start=640")
    assert "--start" in refused("run", "heat", "--op=invert", f"--input={tmp_path}/in.csv")


def test_a_poor_fit_has_a_warning(rows):
    found, = rows("heat", "--op=invert", "--input=-", *SMALL_SEARCH, *ONE_CORE, stdin="time,r0_z100\n0,800\n0.5,100\n")
    assert "the fit is poor" in found["reason"]


def test_the_named_limit_is_the_longest_stable_step(refused, rows):
    message = refused("run", "heat", "--step=0.1")
    limit = float(message.partition("the limit is ")[2].split()[0])
    assert rows("heat", f"--step={limit}", "--backend=cpu", "--size=2", "--no-ceilings")[0]["status"] == "ok"
    assert "unstable" in refused("run", "heat", f"--step={limit * 1.01}")


@pytest.mark.parametrize("text, options, cause", [
    ("0 850\n1 800\n1 700\n", "--op=invert", "must rise"),
    ("0 850\n1 800\n", "--op=invert", "1 curves"),
    ("0 850\n1 800\n", "--op=invert --probes=9:0 --steps=200", "ends at 1 s"),
    ("0,850\n1,nan\n", "--op=invert", "nan"),
    ("5\n-5\n", "", "negative"),
    ("5\n5\n", "--probes=11:0", "outside the cylinder"),
    ("5\n5\n", "--probes=9;0", "RADIUS:HEIGHT"),
])
def test_bad_input(refused, text, options, cause):
    assert cause in refused("run", "heat", "--input=-", *options.split(), stdin=text)


@pytest.mark.parametrize("text, options, cause", [
    ("time,r9_z5\n0,700\n1,650\n", "--op=invert --probes=9:50", "drop --probes"),
    ("time,r9_z5\n0,700\n1,650\n", "--op=invert --start=850", "drop --start"),
    ("time,r9_z5,r0_z5\n0,700,800\n1,650,790\n", "--op=invert", "with --start"),
    ("time,r9_z5,b,c,d\n0,700,700,700,700\n1,650,650,650,650\n", "--op=invert", "only some curves"),
    ("time,r19_z5\n0,700\n1,650\n", "--op=invert", "--radius"),
    ("time (ms),r9_z5\n0,700\n1000,650\n", "--op=invert", "to seconds"),
    ("time,r9_z5 (K)\n0,700\n1,650\n", "--op=invert", "to degrees C"),
    ("time,r9_z5\n0,700\n1,-100\n", "--op=invert", "--bath"),
    ("time,r9_z5\n0,700\n1,650\n", "", "--op=invert"),
    ("h_z0,h_z50\n700,700\n650,650\n", "", "evenly spaced"),
])
def test_a_file_that_contradicts_the_model_is_refused(refused, text, options, cause):
    assert cause in refused("run", "heat", "--input=-", *options.split(), stdin=text)


def test_the_block_rungs_fit_a_limit_of_256_threads(rows, backends):
    if "opencl" not in backends:
        pytest.skip("no OpenCL")
    found = rows("heat", "--backend=opencl", "--variant=shared,grouped", "--size=2", "--steps=40", "--no-ceilings",
                 "--max-time=60", env={"POCL_MAX_WORK_GROUP_SIZE": "256"})
    assert [each["status"] for each in found] == ["ok", "ok"]
