"""The filter's image files. A radius of 0 stops nothing, so its output shows what was read."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

FILTER = ["fft", "--op=highpass", "--backend=cpu", "--variant=tuned"]
# What Pillow makes of pure red, green and blue.
LUMA = np.asarray(Image.fromarray(np.eye(3, dtype="uint8")[None]).convert("F"), "float64")[0]
WIDTH, HEIGHT = 21, 13
# First column and row, then the steps between them.
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def samples(channels, most):
    return np.random.default_rng(1).integers(0, most + 1, (HEIGHT, WIDTH, channels))


def luma(pixels):
    return pixels[..., :3] @ LUMA if pixels.shape[-1] > 2 else pixels[..., 0]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(pixels, colour_type, depth, interlaced=False, extra=b"", size=(WIDTH, HEIGHT)):
    """Pillow writes only some of the format's kinds."""
    passes = [pixels[y::down, x::across] for x, y, across, down in ADAM7] if interlaced else [pixels]
    data = b"".join(b"\0" + np.packbits(row[..., None] >> np.arange(depth)[::-1] & 1).tobytes()
                    for rows in passes for row in rows)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, interlaced))
    return b"\x89PNG\r\n\x1a\n" + header + extra + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")


def encoded(form, mode="RGB", **options):
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    file = io.BytesIO()
    picture = Image.fromarray(np.dstack([60 + 6 * x, 80 + 9 * y, 190 - 3 * x]).astype("uint8"))
    picture.convert(mode).save(file, form, **options)
    return file.getvalue()


@pytest.fixture(name="decoded")
def fixture_decoded(rows, tmp_path):
    def decoded(data):
        rows(*FILTER, "--radius=0", "--input=-", f"--output={tmp_path / 'out.npy'}", stdin=data)
        return np.load(tmp_path / "out.npy")

    return decoded


@pytest.mark.parametrize("most", [15, 255, 65535])
@pytest.mark.parametrize("magic, channels", [(2, 1), (3, 3), (5, 1), (6, 3)])
def test_netpbm(decoded, magic, channels, most):
    pixels = samples(channels, most)
    pixels[0, 0] = ord("\n")
    header = f"P{magic}# a comment\n{WIDTH}\t# 7 7\r\n {HEIGHT}\n{most}\n".encode()
    plain = " ".join(map(str, pixels.flat)).encode()
    body = plain if magic < 5 else pixels.astype(">u2" if most > 255 else "u1").tobytes()
    np.testing.assert_allclose(decoded(header + body), luma(pixels), rtol=1e-6)


@pytest.mark.parametrize("colour_type, channels, depths", [(0, 1, [1, 2, 4, 8, 16]), (2, 3, [8, 16]),
                                                           (3, 1, [1, 2, 4, 8]), (4, 2, [8, 16]), (6, 4, [8, 16])])
def test_png(decoded, colour_type, channels, depths):
    for depth in depths:
        pixels, extra = samples(channels, 2**depth - 1), b""
        expected = luma(pixels) * max(255 / (2**depth - 1), 1)
        if colour_type == 3:
            palette = samples(3, 255).reshape(-1, 3)[:2**depth]
            extra = chunk(b"PLTE", palette.astype("u1").tobytes()) + chunk(b"tRNS", b"\0")
            expected = luma(palette[pixels[..., 0]])
        for interlaced in False, True:
            np.testing.assert_allclose(decoded(png(pixels, colour_type, depth, interlaced, extra)), expected, rtol=1e-6)


@pytest.mark.parametrize("mode, progressive", [("L", False), ("RGB", False), ("RGB", True), ("CMYK", False)])
def test_jpeg(decoded, mode, progressive):
    data = encoded("JPEG", mode, progressive=progressive)
    expected = luma(np.asarray(Image.open(io.BytesIO(data)).convert("RGB")))
    np.testing.assert_allclose(decoded(data), expected, atol=1)


@pytest.mark.parametrize("name, form, slack", [("a.png", "PNG", 0.51), ("a.pgm", "PPM", 0.51), ("a.ppm", "PPM", 0.51),
                                               ("a.JPG", "JPEG", 12)])
def test_an_image_holds_the_magnitude_with_the_largest_white(rows, tmp_path, name, form, slack):
    for output in name, "a.npy":
        rows(*FILTER, "--radius=3", "--input=-", f"--output={tmp_path / output}", stdin=encoded("PNG"))
    magnitude, picture = np.abs(np.load(tmp_path / "a.npy")), Image.open(tmp_path / name)
    assert picture.format == form
    np.testing.assert_allclose(np.asarray(picture.convert("L")), magnitude / magnitude.max() * 255, atol=slack)


def test_a_negative_value_is_as_bright_as_a_positive_one(rows, tmp_path):
    np.save(tmp_path / "in.npy", np.array([[-5.0, 1.0], [0.0, 3.0]]))
    rows(*FILTER, "--radius=0", f"--input={tmp_path / 'in.npy'}", f"--output={tmp_path / 'a.png'}")
    assert np.asarray(Image.open(tmp_path / "a.png")).tolist() == [[255, 51], [0, 153]]


def test_a_black_image_stays_black(rows, tmp_path):
    rows(*FILTER, "--input=-", f"--output={tmp_path / 'a.png'}", stdin=b"P5 16 16 255\n" + bytes(256))
    assert not np.asarray(Image.open(tmp_path / "a.png")).any()


BAD_FILES = {
    "short PGM": (b"P5 4 4 255\n" + bytes(15), "cut short"),
    "short wide PPM": (b"P6 2 2 256\n" + bytes(23), "cut short"),
    "short plain PGM": (b"P2 2 2 255\n1 2 3     ", "cut short"),
    "short header": (b"P5 4 # no more", "cut short"),
    "negative width": (b"P5 -4 4 255\n", "whole number"),
    "no maximum": (b"P5 1 1 0\n\0", "between 1 and 65535"),
    "bright sample": (b"P2 1 1 7\n8", "over the header's maximum"),
    "no pixels": (b"P5 0 4 255\n", "no pixels"),
    "huge PGM": (b"P5 18446744073709551617 4294967296 255\n", "past the limit"),
    "huge PNG": (png(samples(1, 1), 0, 1, size=(16385, 16384)), "past the limit"),
    "huge JPEG": (encoded("JPEG").replace(struct.pack(">HH", HEIGHT, WIDTH), b"\xf0\0\xf0\0"), "past the limit"),
    "short PNG": (encoded("PNG")[:-20], "cut short"),
    "corrupt PNG": (encoded("PNG").replace(b"IDATx", b"IDATy"), "cannot be read as PNG"),
    "short JPEG": (encoded("JPEG")[:-20], "cut short"),
    "GIF": (encoded("GIF"), "PGM, PPM, PNG or JPEG"),
    "BMP": (encoded("BMP"), "PGM, PPM, PNG or JPEG"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused_and_the_output_kept(refused, tmp_path, fault):
    data, message = BAD_FILES[fault]
    output = tmp_path / "out.png"
    output.write_text("kept")
    assert message in refused("run", *FILTER, "--input=-", f"--output={output}", stdin=data)
    assert output.read_text() == "kept"


def test_a_failed_write_keeps_the_old_image(gpubench, tmp_path):
    output = tmp_path / "wide.jpg"
    output.write_text("kept")
    done = gpubench("run", *FILTER, "--size=65536x1", "--quick", "--max-memory=15M", f"--output={output}", status=3)
    assert "cannot write" in done.stderr and output.read_text() == "kept" and list(tmp_path.iterdir()) == [output]
