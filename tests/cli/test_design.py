"""The source against the folder table in docs/design.md."""

import re

from conftest import ROOT

FOLDERS = re.findall(r"^\| `([a-z/]+)` \|", (ROOT / "docs/design.md").read_text(encoding="utf-8"), re.M)


def folder_of(path):
    [folder] = [folder for folder in FOLDERS if path.startswith(folder + "/")]
    return folder


def test_includes_point_down_the_table():
    sources = [path for top in {folder.split("/")[0] for folder in FOLDERS} for path in (ROOT / top).rglob("*")
               if path.suffix in (".c", ".cc", ".h", ".cl", ".cu", ".cuh")]
    uses = {(folder_of(str(path.relative_to(ROOT))), folder_of(header)) for path in sources
            for header in re.findall(r'#include "(.+/.+)"', path.read_text(encoding="utf-8"))
            if (ROOT / header).exists()}
    assert not {(user, used) for user, used in uses if FOLDERS.index(used) < FOLDERS.index(user)}
    assert {used for user, used in uses if user == "src/records"} == {"src/records", "base"}
