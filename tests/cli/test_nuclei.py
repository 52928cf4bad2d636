"""Nucleus detection on generated and drawn images."""

import numpy as np
import pytest
from PIL import Image

CENTRES = [(20, 25), (70, 30), (83, 33), (40, 80), (101, 99), (3, 60)]
HAEMATOXYLIN, EOSIN, DAB = (0.65, 0.70, 0.29), (0.07, 0.99, 0.11), (0.27, 0.57, 0.78)
ONE_CORE = ["--backend=cpu", "--variant=tuned", "--no-ceilings"]


def drawn():
    """Dark discs of radius 6 on noisy tissue; two of them nearly touch, and the edge cuts one."""
    y, x = np.mgrid[:120, :130]
    inside = np.any([(x - cx) ** 2 + (y - cy) ** 2 <= 36 for cx, cy in CENTRES], axis=0)
    return (np.random.default_rng(4).normal(180, 8, inside.shape) - 90 * inside).astype(np.uint8)


def slide(other_stain, nuclear_stain=HAEMATOXYLIN):
    """Faint, grainy nuclei with soft edges, among walls and blots of a darker stain, by Beer and Lambert's law."""
    y, x = np.mgrid[:120, :130]
    rng = np.random.default_rng(7)

    def discs(centres):
        return sum(1 / (1 + np.exp(np.hypot(x - cx, y - cy) - 6)) for cx, cy in centres)

    nuclei = 0.08 + 0.6 * discs(CENTRES) * rng.uniform(0.7, 1.3, x.shape)
    other = 0.4 * (x > 55) + 1.5 * ((x % 37 == 15) | (y % 31 == 12)) + 1.8 * discs([(30, 55), (100, 62), (70, 105)])
    light = 240 * np.exp(-np.multiply.outer(nuclei, nuclear_stain) - np.multiply.outer(other, other_stain))
    return np.clip(rng.normal(light, 1.5), 0, 255).astype(np.uint8)


def assert_finds_the_centres(rows, path, *options):
    rows("nuclei", f"--input={path}", *options, f"--output={path.parent}/found.csv")
    table = np.genfromtxt(path.parent / "found.csv", delimiter=",", names=True)
    assert table.size == len(CENTRES)
    for x, y in CENTRES:
        assert np.hypot(table["x"] - x, table["y"] - y).min() < 2


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_precision_and_recall(rows, seed):
    found, = rows("nuclei", "--size=700x500", f"--seed={seed}", "--backend=cpu", "--variant=tuned")
    figures = {name: float(value) for name, value in (pair.split("=") for pair in found["answer"].split())}
    assert figures["nuclei"] > 200 and figures["precision"] >= 0.95 and figures["recall"] >= 0.95


@pytest.mark.parametrize("stain", ["dark", "light"])
def test_drawn_discs_are_found_on_every_backend(rows, tmp_path, stain):
    Image.fromarray(drawn() if stain == "dark" else 255 - drawn()).convert("RGB").save(tmp_path / "in.png")
    found = rows("nuclei", f"--input={tmp_path}/in.png", f"--stain={stain}", f"--output={tmp_path}/found.csv")
    assert {row["answer"] for row in found} == {f"nuclei={len(CENTRES)}"}
    table = np.genfromtxt(tmp_path / "found.csv", delimiter=",", names=True)
    for x, y in CENTRES:
        assert np.hypot(table["x"] - x, table["y"] - y).min() < 1.5
    assert np.all((table["area"] > 70) & (table["area"] < 150))


def test_outlines_and_labels(rows, tmp_path):
    Image.fromarray(drawn()).save(tmp_path / "in.pgm")
    for name in ("out.png", "labels.npy"):
        rows("nuclei", f"--input={tmp_path}/in.pgm", "--backend=cpu", f"--output={tmp_path / name}")
    picture, labels = np.array(Image.open(tmp_path / "out.png")), np.load(tmp_path / "labels.npy")
    assert labels.max() == len(CENTRES) and np.all(labels[picture == 255] > 0)
    assert picture[25, 20] < 128 and 255 in picture[25, 24:28]


def test_blue_nuclei_are_outlined_and_brown_is_not(rows, tmp_path):
    Image.fromarray(slide(DAB)).save(tmp_path / "in.png")
    assert_finds_the_centres(rows, tmp_path / "in.png", "--no-ceilings")
    for name in ("out.png", "out.ppm", "out.jpg", "out.pgm"):
        rows("nuclei", f"--input={tmp_path}/in.png", *ONE_CORE, f"--output={tmp_path / name}")
    png, ppm, jpeg, pgm = (np.array(Image.open(tmp_path / f"out.{end}"), int) for end in ("png", "ppm", "jpg", "pgm"))
    outline = np.all(png == (0, 255, 0), axis=2)
    assert outline[25, 23:29].any() and np.array_equal(png[~outline], slide(DAB)[~outline].astype(int) * 4 // 5)
    assert np.array_equal(png, ppm) and np.array_equal(pgm == 255, outline) and np.abs(jpeg - png).mean() < 8


@pytest.mark.parametrize("other, nuclear, options", [(EOSIN, HAEMATOXYLIN, []), (HAEMATOXYLIN, DAB, ["--stain=dab"])])
def test_other_pairs_of_stains(rows, tmp_path, other, nuclear, options):
    Image.fromarray(slide(other, nuclear)).save(tmp_path / "in.png")
    assert_finds_the_centres(rows, tmp_path / "in.png", *ONE_CORE, *options)


@pytest.mark.parametrize("name",
                         ["palette.png", "alpha.png", "in.jpg", "cmyk.jpg", "wide.ppm", "bytes.npy", "unit.npy"])
def test_a_slide_in_any_format(rows, tmp_path, name):
    rgb, path = slide(DAB), tmp_path / name
    if name == "alpha.png":
        # Slide viewers export what was not scanned as transparent black.
        rgba = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
        rgba[:14, 110:] = 0
        Image.fromarray(rgba).save(path)
    elif name == "wide.ppm":
        path.write_bytes(b"P6 130 120 65535\n" + (rgb.astype(int) * 16).astype(">u2").tobytes())
    elif name.endswith(".npy"):
        np.save(path, rgb if name == "bytes.npy" else rgb / 255)
    else:
        image = Image.fromarray(rgb)
        (image.quantize() if name == "palette.png" else image.convert("CMYK" if "cmyk" in name else "RGB")).save(
            path, quality=95)
    assert_finds_the_centres(rows, path, *ONE_CORE)


@pytest.mark.parametrize("channel", [None, 1, 2])
def test_fluorescence_needs_no_option(rows, tmp_path, channel):
    glow = np.clip(200 - drawn().astype(int), 0, 255).astype(np.uint8) // 2
    picture = glow if channel is None else glow[..., None] * (np.arange(3) == channel)
    if channel == 2:
        picture[45:65, 20:110, 1] = 120  # cytoplasm in another dye
    Image.fromarray(picture).save(tmp_path / "in.png")
    assert_finds_the_centres(rows, tmp_path / "in.png", *ONE_CORE)


def test_three_equal_channels_are_grey(rows, refused, tmp_path):
    for mode in ("L", "RGB"):
        Image.fromarray(drawn()).convert(mode).save(tmp_path / "in.png")
        rows("nuclei", f"--input={tmp_path}/in.png", *ONE_CORE, f"--output={tmp_path / mode}.npy")
    assert np.array_equal(np.load(tmp_path / "L.npy"), np.load(tmp_path / "RGB.npy"))
    assert "needs colour" in refused("run", "nuclei", f"--input={tmp_path}/in.png", "--stain=dab")


@pytest.mark.parametrize("size", ["128", "131x301"])
def test_generated_nuclei_cover_the_first_pixel_and_the_last(rows, tmp_path, size):
    rows("nuclei", f"--size={size}", *ONE_CORE, f"--output={tmp_path}/labels.npy")
    assert np.load(tmp_path / "labels.npy").flat[[0, -1]].all()


def test_tiles_give_the_whole_images_labels(gpubench, tmp_path):
    # Blurred noise has regions that meet each other everywhere, so a tile's margins matter.
    noise = np.random.default_rng(5).random((200, 24)) * 255
    Image.fromarray(noise.astype(np.uint8)).resize((96, 800), Image.BICUBIC).save(tmp_path / "in.png")
    done = gpubench("verify", "nuclei", f"--input={tmp_path}/in.png", "--max-radius=4,9", "--pipeline=on", "--chunk=1")
    assert " 0 failed, 0 skipped" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize("noise, shape", [(8, (300, 300)), (25, (300, 300)), (16, (300, 300, 3))])
def test_blank_tissue_has_no_nuclei(rows, tmp_path, noise, shape):
    pixels = np.random.default_rng(6).normal(180, noise, shape).clip(0, 255)
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "in.png")
    assert rows("nuclei", f"--input={tmp_path}/in.png", *ONE_CORE)[0]["answer"] == "nuclei=0"
