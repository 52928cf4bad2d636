"""Tables as pandas, R and spreadsheets save them, through the whole program."""

import pytest

TUNED = ["--backend=cpu", "--variant=tuned"]


@pytest.mark.parametrize("text, flags, total", [
    ("ticket,hours\n#88,2\nQ4,16\n#90,5\n", ["--column=hours"], 23),
    (",hours\n0,2.5\n1,16\n2,5\n", [], 23.5),
    ('"","hours"\n"1",2.5\n"2",16\n"3",5\n', [], 23.5),
    ("net pay\n7 100\n8 200\n", ["--column=net pay"], 15300),
])
def test_every_row_counts_and_no_index_does(rows, text, flags, total):
    (row,) = rows("reduction", "--input=-", *flags, *TUNED, stdin=text)
    assert row["answer"] == f"sum={total}"


def test_an_ambiguity_is_named(refused):
    assert "line 2: '7 100' is ambiguous" in refused("run", "reduction", "--input=-", stdin="net pay\n7 100\n8 200\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_one_letter_outside_ascii_is_enough(rows, encoding):
    text = "run;t (µs)\r\n1;2,5\r\n2;16\r\n"
    (row,) = rows("reduction", "--input=-", "--column=t (µs)", *TUNED, stdin=text.encode(encoding))
    assert row["answer"] == "sum=18.5"


def test_endless_zeros_are_refused(refused):
    assert "binary data" in refused("run", "reduction", "--input=/dev/zero")
