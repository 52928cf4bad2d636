"""Search on users' files, with Python's regular expressions as the oracle."""

import re

import numpy as np
import pytest

CASES = {
    "a run of a": (b"a" * 1000, b"aaaa"),
    "a long run": (b"a" * 333, b"a" * 9),
    "utf-8": ("naïve 世界, ".encode() * 77, "世界".encode()),
    "longer than the text": (b"short", b"much longer than that"),
    "the whole text": (b"pipeline", b"pipeline"),
    "empty text": (b"", b"x"),
    "last byte": (b"-" * 4099 + b"x", b"x"),
    "commas and dashes": (b"a,b --c a,b --c", b",b --c"),
}


def offsets_in(text, pattern):
    return [match.start() for match in re.finditer(b"(?=" + re.escape(pattern) + b")", text)]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("way", [["--isa=all"], ["--pipeline=on", "--chunk=3,64"]], ids=["whole", "in chunks"])
def test_matches_agree_with_python(rows, tmp_path, name, way):
    text, pattern = CASES[name]
    (tmp_path / "text").write_bytes(text)
    offsets = offsets_in(text, pattern)
    found = rows("search", "--input", tmp_path / "text", f"--pattern={pattern.decode()}", *way, "--no-ceilings",
                 "--max-time=0.01", f"--output={tmp_path}/offsets.npy")
    assert {row["answer"] for row in found} == {f"matches={len(offsets)} first={offsets[0] if offsets else -1}"}
    assert list(np.load(tmp_path / "offsets.npy")) == offsets


@pytest.mark.parametrize("first", [0, 777])
def test_generated_text_has_a_match_at_both_ends(rows, tmp_path, first):
    rows("search", "--size=5000", f"--first={first}", "--backend=cpu", "--variant=tuned", f"--output={tmp_path}/o.npy")
    assert list(np.load(tmp_path / "o.npy")[[0, -1]]) == [first, 5000 - len("pipeline")]


def test_any_bytes_can_be_given_in_hex(rows, refused):
    found = rows("search", "--input=-", "--hex=00FF", stdin=b"\xff\0\xff\0\0\xff")
    assert {row["answer"] for row in found} == {"matches=2 first=1"}
    assert "two hexadecimal digits" in refused("run", "search", "--hex=abc")
    assert "needs a value" in refused("run", "search", "--pattern=")


def awkward_text(kind, random):
    if kind == "zeroed disk":
        text = np.ones(70001, np.uint8)
        text[random.integers(0, len(text), 40)] = ord("Z")
        return text.tobytes()
    if kind == "periodic":
        return b"".join(b"abaab" * random.integers(1, 1200) + b"ab"[:random.integers(3)] for _ in range(30))
    return bytes(random.choice(list({"dna": b"ACGT", "two letters": b"ab"}[kind]), 90001).astype(np.uint8))


@pytest.mark.parametrize("kind", ["dna", "two letters", "zeroed disk", "periodic"])
def test_tuned_is_right_where_its_sieve_fails(gpubench, tmp_path, kind):
    """These widen the CPU's sieve, and make a GPU's blocks start again with the linear method."""
    random = np.random.default_rng(7)
    text = awkward_text(kind, random)
    (tmp_path / "text").write_bytes(text)
    starts = {length: random.integers(len(text) - length) for length in (1, 3, 4, 5, 6, 7, 8, 9, 15, 40, 300, 1100)}
    patterns = [text[start:start + length] for length, start in starts.items()] + [text[-23:], text[:99] + b"!"]
    gpubench("verify", "search", "--input", tmp_path / "text", "--variant=tuned", "--block=32", "--threads=2",
             *(f"--pattern={pattern.decode()}" for pattern in patterns))


def test_generated_code_is_indented_like_real_python(rows):
    """Python 3.11's standard library has such a return once in 1060 bytes."""
    (row,) = rows("search", "--data=code", "--pattern=        return ", "--size=1060000", "--backend=cpu",
                  "--variant=tuned", "--no-ceilings")
    assert 800 < int(re.search(r"matches=(\d+)", row["answer"])[1]) < 1400
