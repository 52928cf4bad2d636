"""report."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from results import HOSTILE, row, unmeasured, write
from test_check import node
from test_trend import history, night

ROOT = Path(__file__).parents[2]


class Page(HTMLParser):
    """`parts` has each section's text, by its id, and the findings under "". `open` leaves out what is folded."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.parts, self.open = set(), [], set(), {"": ""}, ""
        self.source, self.is_folded, self.is_style = path.read_text(), False, False
        self.feed(self.source)
        self.parts = {name: " ".join(text.split()) for name, text in self.parts.items()}
        self.text, self.open = " ".join(self.parts.values()), " ".join(self.open.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src") or re.match("on.", name)]
        self.ids |= {value for name, value in attrs if name == "id"}
        self.is_style = tag == "style"
        self.is_folded |= tag == "details" and "open" not in dict(attrs)
        if tag == "section":
            self.parts[dict(attrs)["id"]] = ""
        if tag in ("td", "th", "tr", "li", "p", "a"):
            self.handle_data(" ")

    def handle_endtag(self, tag):
        self.is_folded &= tag != "details"

    def handle_data(self, data):
        self.parts[list(self.parts)[-1]] += "" if self.is_style else data
        self.open += "" if self.is_style or self.is_folded else data


@pytest.fixture(name="report")
def fixture_report(gpubench, tmp_path):
    def report(*arguments):
        done = gpubench("report", *arguments, f"--output={tmp_path}/r.html", "--findings", env={"PATH": ""})
        page = Page(tmp_path / "r.html")
        assert all(link[0] == "#" and link[1:] in page.ids for link in page.links) and "script" not in page.tags
        page.printed = done.stdout
        return page

    return report


def ladder(**cells):
    return [row("k0", 8e6, **cells), row("k1", 4e6, **cells), row("tuned", 1e6, **cells),
            row("cub", 1.5e6, library="CUB 3", **cells)]


def test_the_findings_and_the_ladder_give_the_ratios(report, tmp_path):
    page = report(write(tmp_path / "r.csv", ladder()))
    assert re.search(r"reduction f32, 2\^10, cuda .* 50% 1.50x ±\S+ \(cub\) 8.00x ±\S+ \(k0\)", page.parts[""])
    assert re.search(r"reduction .* 50% +1.50x cub +8.00x k0\n", page.printed)
    assert re.search(r"k1 the same pairs .* 4.00 ms .* 2.00x ±\S+ 2.00x .* tuned .* 4.00x ±\S+ 8.00x", page.open)
    assert list(page.parts) == ["", "w-reduction", "machines"]


def test_against_and_where_choose_the_rows(report, refused, tmp_path):
    path = write(tmp_path / "r.csv", [*ladder(), row("plain", 5e7, backend="cpu"), *ladder(workload="sort")])
    page = report(path, "--against=cpu/plain", "--where=workload=reduction", "--where=backend=cuda")
    assert "50.0x cpu/plain" in page.printed and "w-sort" not in page.parts
    assert "Only rows with backend=cuda" in page.text
    assert "--against" in refused("report", path, "--against=k9", f"--output={tmp_path}/r.html")


def test_two_files_compare_either_way(report, tmp_path):
    files = write(tmp_path / "a.csv", [row(nanoseconds=2e6)]), write(tmp_path / "b.csv", [row(nanoseconds=1e6)])
    assert "2.00x file=a.csv" in report(*files, "--against=file=a.csv").printed
    assert "0.50x file=b.csv" in report(*files, "--against=file=b.csv").printed


def test_what_was_wrong_comes_first(report, tmp_path):
    page = report(write(tmp_path / "r.csv", [*ladder(reason="noisy"), unmeasured("wrong", "sum is 3", variant="k2"),
                                             unmeasured("skipped", "no memory", variant="k3")]))
    assert re.search("1 of 6 cases gave a wrong answer.*k2.*sum is 3.*4 times have a warning.*1 case was skipped",
                     page.parts[""])
    assert list(page.parts)[1] == "failures" and "no answer was wrong" not in page.text


def test_a_warning_stays_beside_its_time(report, tmp_path):
    page = report(write(tmp_path / "r.csv", [row("k0"), row(reason='throttled by "heat"')]))
    assert "cuda ! 0.004" in page.parts[""] and "! 1.00 ms" in page.parts["w-reduction"] and "! 0.004" in page.printed
    assert 'throttled by "heat"' in page.parts["warnings"]


def test_a_repeated_case_has_one_time(report, tmp_path):
    page = report(write(tmp_path / "a.csv", [row("k0", 9e5), row(nanoseconds=258e3)]),
                  write(tmp_path / "b.csv", [row(nanoseconds=240e3)]))
    assert "258 us" in page.text and "240 us" not in page.text and "1 row repeats a case" in page.text


def test_the_stored_results_give_a_short_page_with_readable_charts(report, monkeypatch):
    monkeypatch.delenv("GPUBENCH_WIDTH")
    page = report(*sorted(ROOT.glob("results/h200/*.csv")))
    assert len(page.printed.splitlines()) <= 30 and max(map(len, page.printed.splitlines())) <= 100
    assert max(legend.count("<li>") for legend in re.findall("<ul class=legend>.*", page.source)) <= 12
    assert "Each variant" in page.parts["w-matmul"] and "GFLOP/s" in page.parts["roofline"]
    assert "repay" in page.parts["w-sort"] and "trend" not in page.parts and len(page.open) < len(page.text) / 3


def test_a_sweep_of_the_memory_gives_levels_and_their_slopes(report, tmp_path):
    rows = [row(workload="matmul", unit="GFLOP/s", rate=100, ceiling=200, bytes=1e6, flags="tuned", min_ns="")]
    assert "memory:" not in report(write(tmp_path / "r.csv", rows)).parts["roofline"]
    for size in (4096 << step for step in range(18)):
        time, rate = (20, 9000) if size <= 2**17 else (100, 3000) if size <= 2**23 else (400, 1000)
        cells = {"workload": "memory", "size": size, "elements": size, "ceiling": "", "cache": "warm", "min_ns": time}
        rows += [row("chase", time, params="op=latency", flags="latency" + " past-caches" * (size > 2**25), **cells),
                 row("read", params="op=bandwidth", flags="bandwidth", rate=rate, **cells)]
    page = report(write(tmp_path / "r.csv", rows))
    assert re.search("L1 128 KiB 20.0 ns 9000 GB/s L2 8 MiB 100 ns 3000 GB/s memory 400 ns 1000 GB/s", page.open)
    assert "L1: 9000 GB/s" in page.parts["roofline"] and "400 ns" in page.printed


def test_explanations_stand_beside_their_rungs(report, tmp_path):
    explained = [own | {"explanation": f"<Why {own['variant']}.>"} for own in ladder()[:2]]
    page = report(write(tmp_path / "e.csv", explained),
                  write(tmp_path / "r.csv", ladder() + ladder(size=4096, elements=4096)))
    assert re.search(r"The ladder f32, 2\^10.* k0 .*<Why k0.> k1 .*<Why k1.> tuned", page.text)


def test_many_series_become_several_charts(report, tmp_path):
    page = report(write(tmp_path / "r.csv", [row(f"v{variant}", size=size, elements=size) for variant in range(20)
                                             for size in (8, 64, 512)]))
    assert page.source.count("<figure>") == 3 and all(f"v{variant} at 64" in page.text for variant in range(20))


def test_machines_compare_by_a_geometric_mean(report, tmp_path):
    other = [own | {"host": "b", "device": "Other", "median_ns": own["median_ns"] / factor}
             for own, factor in zip(ladder(), (1, 4, 1, 4))]
    page = report(write(tmp_path / "a.csv", ladder()), write(tmp_path / "b.csv", other))
    assert re.search(r"b \(Other\) is 2.00x ±\S+ as fast as node \(Card\)", page.parts[""])
    assert re.search(r"reduction 2.00x ±\S+ \(4 cases\)", page.parts["comparison"]) and "trend" not in page.parts


def test_dates_give_a_trend_and_the_newest_rows(report, tmp_path):
    nights = [night(run, 2 if run == 9 else 1, 1, 0.001) for run in range(10)]
    nights[2][0]["status"] = "wrong"
    page = report(*history(tmp_path, nights)[::-1])
    assert "1 case is slower" in page.parts[""] and "v9 (2026-03-10)" in page.parts["trend"]
    assert "2.00 ms" in page.parts["w-reduction"] and "failures" not in page.parts


def test_a_fleet_is_judged_as_check_does_and_the_worst_comes_first(report, tmp_path):
    changed = {"b": {"read": {"rate": 75}}, "d": {"answers": {"status": "wrong", "reason": "bad sum"}}}
    files = []
    for host in "abcde":
        tests = [own | {"elapsed_s": ""} for own in node(host, **changed.get(host, {}))]
        timeline = [row("timeline", workload="check", host=host, device_index=1, elapsed_s=at) for at in (1, 2)]
        files.append(write(tmp_path / f"{host}.csv", tests + timeline))
    files[4].write_text(files[4].read_text()[:-40])
    page = report(*files)
    assert re.search("2 of 5 nodes fail: d, e.*1 of 5 nodes has a warning: b.*2 of 5 nodes pass", page.parts[""])
    assert re.search(r"fail d cuda:1 answers wrong answer: bad sum.*warn b cuda:1 read .*only 83%", page.open)
    assert "Card 10 devices" in page.open and "Under load" in page.open and list(page.parts) == ["", "fleet"]
    assert "1 of 1 node has a warning" in report(*files, "--where=host=b").printed
    assert re.search("The fleet has .*2 of .*3", report(*files[:2], "--expect-nodes=3").parts[""])
    assert "2 of 2 nodes fail" in report(*files[:2], "--expect-devices=3").printed
    assert "1 of 2 nodes fails: e" in report(files[0], write(files[4], timeline)).printed


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(report, tmp_path, name):
    cells = dict.fromkeys(["device", "host", "reason", "params", "unit", "library", "label", "type", "driver"], name)
    rows = [row(variant, size=size, elements=size, workload=workload, **cells) for size in (8, 64, 512)
            for variant in ("tuned", name) for workload in ("sort", name, "check")]
    page = report(write(tmp_path / "r.csv", rows + [unmeasured("wrong", name, device=name)]))
    assert name in page.parts[""] and name in page.parts["fleet"]


def test_the_report_damages_no_file(refused, tmp_path):
    (tmp_path / "r.html").write_text("kept")
    (tmp_path / "empty.csv").touch()
    assert "is empty" in refused("report", tmp_path / "empty.csv", f"--output={tmp_path}/r.html")
    assert "also an input" in refused("report", tmp_path / "r.html", f"--output={tmp_path}/r.html")
    assert (tmp_path / "r.html").read_text() == "kept"


def test_a_step_back_is_no_base_for_a_gain(report, tmp_path):
    times = {"stockham": 4e6, "roundtrip": 180e6, "tuned": 1e6}
    rungs = [row(name, time, workload="fft") for name, time in times.items()]
    page = report(write(tmp_path / "r.csv", rungs))
    assert re.findall(r"([\d.]+)x ±", page.parts["w-fft"])[:4] == ["0.022", "0.022", "4.00", "4.00"]


@pytest.mark.parametrize("time, spread, look", [(1.002e6, 0, "tie"), (1.1e6, 0.1, "tie"), (1.1e6, 0.004, "win"),
                                                (0.9e6, 0.004, "loss")])
def test_a_lead_within_the_noise_is_a_tie(report, tmp_path, time, spread, look):
    page = report(write(tmp_path / "r.csv", [row(spread=spread), row("cub", time, spread, library="CUB")]))
    assert f"<span class={look}>{time / 1e6:.2f}x<" in page.source.partition("<nav")[0]


def test_the_verdict_compares_like_cache_states_and_knows_a_tie(report, tmp_path):
    runs = [row(backend=backend, cache=cache, nanoseconds=time, pipeline="off") for backend, cache, time in
            [("cuda", "warm", 2e6), ("cpu", "warm", 2e6), ("cuda", "cold", 3e6), ("cpu", "cold", 6e6)]]
    warm, cold = re.findall(r"<p><strong>(.*)", report(write(tmp_path / "r.csv", runs)).source)
    assert "warm cache" in warm and "ties with" in warm
    assert "cold cache" in cold and "is 2.00x ±" in cold


def test_the_flag_marks_the_tuned_variant_whatever_its_name(report, tmp_path):
    rungs = [row("tuned", 900e3, workload="theirs", flags=""), row("best", 258e3, workload="theirs", flags="new tuned")]
    summary = report(write(tmp_path / "r.csv", [own | {"rate": ""} for own in rungs])).parts[""]
    assert "258 us" in summary and "900 us" not in summary


@pytest.mark.parametrize("cells, memory", [
    ({"flags": "streamed"}, "a streamed file"),
    ({"flags": "", "reason": "streamed from its file"}, "pinned memory"),
    ({"reason": "the input is streamed from its file, and reading it is timed"}, "a streamed file"),
    ({"params": "host-memory=pageable"}, "pageable memory"),
    ({"params": "pattern=pageable x-host-memory=pageable"}, "pinned memory"),
])
def test_the_verdict_names_where_the_input_was(report, tmp_path, cells, memory):
    assert f"from {memory}," in report(write(tmp_path / "r.csv", [row(pipeline="on", **cells)])).open


def test_a_forced_configuration_is_compared_with_the_cpu(report, tmp_path):
    runs = [row(pipeline="off", params="config=t256"), row(backend="cpu", nanoseconds=3e6, pipeline="off")]
    assert "is 3.00x ±" in report(write(tmp_path / "r.csv", runs)).open
