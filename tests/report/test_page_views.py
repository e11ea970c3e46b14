"""What the HTML page and the SVG say and show: doubts, filters, shares, the address, the layout."""

import json
import re

import pytest
from selenium.webdriver.support.ui import Select

from support import compact, toy
from support.program import ROOT, dump_lines, run, write
from support.simulation import saved_profile

LOG, ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
RECORDS = compact.records_of(LOG.read_bytes())
FOLDED = "main;parse;lex 30\nmain;render;lex 10\nmain;render 60\n"
BOTH = pytest.mark.parametrize("name", ["graph.svg", "page.html"])
NOTES = "#cautions li, .note"
CODE_KEY = 13


def log_of_other_firmware_without_end():
    records = [
        [record[0], {**record[1], CODE_KEY: [[0, 64, 1]]}]
        if record[0] == compact.HEADER
        else record
        for record in RECORDS[:-1]
    ]
    return write("uart.log", compact.log_of(records))


def doubts_of(*arguments):
    return json.loads(run("--format=json", *arguments).text)["health"]["doubts"]


def note_with(shown, words):
    [note] = [text for text in shown.texts(NOTES) if words in text]
    return note


@BOTH
@pytest.mark.parametrize("has_scripts", [True, False])
def test_every_doubt_is_on_the_screen_with_its_remedy(page, name, has_scripts):
    inputs = [log_of_other_firmware_without_end(), ELF, "--force"]
    doubts = doubts_of(*inputs)
    assert {doubt["kind"] for doubt in doubts} >= {"forced-elf", "no-end"}
    shown = page(name, *inputs, has_scripts=has_scripts)
    for doubt in doubts:
        note = note_with(shown, doubt["cause"])
        assert doubt["remedy"] in note and note.startswith("Warning")
        element = shown.with_text(NOTES, note)
        first_line = element.find_elements("css selector", "tspan") or [element]
        assert shown.is_on_screen(first_line[0])
    if name == "page.html":
        assert shown.figures().items() >= {"Lost": "unknown", "ELF": "does not match"}.items()
    else:
        assert "an unknown number lost" in shown.texts(".overview")[0]


def test_a_loss_is_exact_or_called_a_lower_bound(page):
    groups = [record for record in RECORDS if record[0] == compact.SAMPLES]
    lost = groups[2][1] - groups[1][1]
    records = [record for record in RECORDS if record is not groups[1]]
    counted = page("counted.html", write("a.log", compact.log_of(records)), ELF)
    assert counted.figures()["Lost"] == str(lost)
    endless = page("endless.html", write("b.log", compact.log_of(records[:-1])), ELF)
    assert endless.figures()["Lost"] == f"at least {lost}"


def test_a_differential_graph_has_the_doubts_of_both_sides(page, toy_elf):
    lines = dump_lines(toy.samples())
    cut_logs = [write(f"{end}.log", "\n".join(lines[:end]) + "\n") for end in (90, 120, 150, 180)]
    run(*cut_logs, toy_elf, "-o", "before.cbor")
    run(write("whole.log", "\n".join(lines) + "\n"), toy_elf, "-o", "after.cbor")
    shown = page("diff.svg", "diff", "before.cbor", "after.cbor")
    for side in "before", "after":
        for doubt in doubts_of(f"{side}.cbor"):
            notes = [note for note in shown.texts(".note") if f": {side}: " in note]
            assert any(doubt["cause"] in note and doubt["remedy"] in note for note in notes)
    assert shown.shows_frame("all")


@BOTH
def test_filters_are_named_and_counted(page, name):
    stacks = run(LOG, ELF).stacks
    kept = sum(count for stack, count in stacks.items() if "smooth" in stack)
    shown = page(name, LOG, ELF, "--focus=smooth", "--max-stack=1")
    assert f"{stacks.total() - kept} of {stacks.total()}" in note_with(shown, "--focus 'smooth'")
    assert note_with(shown, "--max-stack 1").startswith("Filter")
    if name == "page.html":
        assert shown.figures()["Samples"] == str(kept)
    else:
        assert shown.texts(".overview")[0].startswith(f"{kept} samples")


def test_a_filter_that_leaves_nothing_says_so(page):
    shown = page("page.html", LOG, ELF, "--focus=absent")
    assert shown.texts("#in-view") == ["No samples are in view."]
    assert note_with(shown, "--focus 'absent'")


@BOTH
def test_zoom_and_search_outlive_a_reload_and_back_undoes_them(page, name):
    shown = page(name, write("in.folded", FOLDED))
    shown.box("parse").click()
    shown.one("#search").send_keys("lex")
    shown.driver.refresh()
    assert (shown.names(), shown.names(".match")) == (["all", "main", "parse", "lex"], ["lex"])
    shown.back()
    assert "render" not in shown.names() and shown.one("#search").get_property("value") == ""
    shown.back()
    assert "render" in shown.names()


def test_the_menu_and_the_numbers_agree_on_returning(page):
    samples = [("rx", ["main", "poll"], 1)] * 30 + [("a&b=c #1", ["main", "send"], 1)] * 10
    shown = page("page.html", write("in.cbor", saved_profile(samples)))
    Select(shown.one("#thread")).select_by_visible_text("a&b=c #1 (25.0%)")
    shown.one("#invert").click()
    shown.driver.get("about:blank")
    shown.back()
    assert shown.texts("option:checked") == ["a&b=c #1 (25.0%)"]
    assert shown.names() == ["all", "send", "main"]
    assert shown.rows("#functions")[0] == ["send", "100.0% 10 samples", "100.0% 10 samples"]
    shown.back()
    shown.back()
    assert shown.texts("option:checked") == ["All threads"] and "poll" in shown.names()


def test_an_edited_address_does_no_harm(page):
    shown = page("page.html", write("in.folded", FOLDED))
    shown.open("#thread=absent&range=x-1&span=5&zoom=main&zoom=absent&sort=key&function=%3Cb%3E%ff")
    assert shown.texts("td button") == ["render", "lex", "main", "parse"] and not shown.texts("b")


def test_a_row_finds_its_own_function_only_and_zooms_out_for_it(page):
    folded = "main;serve;receive 90\nmain;[iperf] 1\nmain;[iperf]_stub 9\n"
    shown = page("page.html", write("in.folded", folded))
    shown.box("serve").click()
    shown.with_text("#functions button", "[iperf]").click()
    assert (shown.texts("#matched"), shown.names(".match")) == (["Matched: 1.0%"], ["[iperf]"])


@BOTH
def test_a_search_takes_a_name_as_it_is_and_tells_of_matches_out_of_sight(page, name):
    shown = page(name, write("in.folded", "main;serve;receive 99\nmain;[iperf] 1\n"))
    shown.open("#search=[iperf]")
    assert shown.texts("#matched") == ["Matched: 1.0%"]
    shown.box("serve").click()
    assert shown.texts("#matched") == ["Matched: 1.0%, all outside the zoomed part"]


@pytest.mark.parametrize("has_scripts", [True, False])
def test_weighted_perf_text_has_one_share_everywhere(page, has_scripts):
    def sample(time, period, leaf):
        return f"app 1 {time}.0: {period} cycles:\n\t1 {leaf} (/a)\n\t2 main (/a)\n\n"

    text = "".join(sample(time, 10, "often") for time in range(1, 5)) + sample(5, 960, "heavy")
    shown = page("page.html", write("perf.txt", text), has_scripts=has_scripts)
    assert "often (4 samples, 4.0%)" in shown.texts(".frame title")
    assert shown.rows("#functions")[:2] == [
        ["heavy", "96.0% 1 sample", "96.0% 1 sample"],
        ["often", "4.0% 4 samples", "4.0% 4 samples"],
    ]
    if has_scripts:
        shown.open("#function=often&range=2.5-4.5")
        assert shown.rows("#callers") == [["main", "1.0% 1 sample"]]
        assert shown.texts("#matched") == ["Matched: 1.0%"]


def test_search_in_a_differential_graph_gives_both_sides(page):
    def side(name, hot, rest):
        samples = [("app", ["main", "hot"], 1)] * hot + [("app", ["main", "rest"], 1)] * rest
        return write(name, saved_profile(samples))

    sides = [side("before.cbor", 10, 90), side("after.cbor", 100, 100)]
    expected = {"share": "50.0%, was 10.0%", "time": "1000.0 ms, was 100.0 ms"}
    for basis, words in expected.items():
        shown = page(f"{basis}.svg", "diff", f"--by={basis}", *sides)
        shown.open("#search=hot")
        assert shown.texts("#matched") == [f"Matched: {words}"]


def chain(prefix, depth):
    return ";".join(f"{prefix}{level}" for level in range(depth))


@BOTH
def test_deep_stacks_open_at_the_answer(page, name):
    trunk = chain("layer", 150)
    shown = page(name, write("trunk.folded", f"{trunk};hot 70\n{trunk};warm 30\n"))
    assert shown.shows_frame("hot") and shown.shows_frame("warm")

    folded = f"main;hot 80\nmain;{chain('deep', 150)} 20\n"
    shown = page(f"tower-{name}", write("tower.folded", folded))
    assert shown.shows_frame("hot")
    if name == "page.html":
        assert shown.is_on_screen(shown.one("#functions button"))
    for zoomed in "hot", "main", "deep140":
        shown.box(zoomed).click()
        assert shown.shows_frame(zoomed) and shown.is_on_screen(shown.one("#reset"))


@BOTH
def test_a_narrow_window_has_everything_in_reach(page, name):
    long_name = "a_function_with_a_name_that_goes_on_" * 5
    shown = page(name, LOG, ELF, write("in.folded", f"main;{long_name} 500\n"), size=(400, 800))
    shown.open(f"#function={long_name}")
    right_edges = shown.driver.execute_script(
        "return [...document.querySelectorAll('input, select, button, table, .note, li, #frames')]"
        ".map(element => element.getBoundingClientRect().right)"
    )
    assert 300 < max(right_edges) <= 400 and shown.is_on_screen(shown.one("#search"))


def test_without_scripts_the_page_has_the_same_graph_and_table(page):
    inputs = [LOG, ELF, write("in.folded", "a;b;a;b 7\na;b;a 2\n"), "--inline"]

    def content(shown):
        return sorted(shown.texts(".frame title")), shown.rows("#functions")

    scripted = content(page("scripted.html", *inputs))
    plain = page("plain.html", *inputs, has_scripts=False)
    assert content(plain) == scripted and plain.shows_frame("all")
    [row_of_a] = [row for row in plain.rows("#functions") if row[0] == "a"]
    assert [cell.split(" ", 1)[1] for cell in row_of_a[1:]] == ["2 samples", "9 samples"]
    assert not plain.one("#search").is_displayed()


def test_the_graph_can_be_read_where_styles_are_blocked_too(page):
    shown = page("page.html", write("in.folded", FOLDED), has_scripts=False)
    policy = '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">'
    shown.path.write_text(shown.path.read_text().replace("<title>", policy + "<title>", 1))
    shown.open()
    assert shown.driver.get_log("browser") and shown.shows_frame("render")
    box, caption = (shown.one(f".frame {part}") for part in ("rect", "text"))
    assert box.value_of_css_property("fill") != caption.value_of_css_property("fill")


def test_callers_and_callees(page):
    shown = page("page.html", write("in.folded", FOLDED + "main;parse;lex;parse;lex 100\n"))
    shown.with_text("#functions button", "lex").click()
    assert shown.rows("#callers") == [["parse", "65.0% 130 samples"], ["render", "5.0% 10 samples"]]
    assert shown.rows("#callees") == [["parse", "50.0% 100 samples"]]
    shown.with_text("#callers button", "render").click()
    assert shown.texts("#function-sums") == ["self 30.0%, total 35.0%"]


def test_hot_lines_are_those_of_the_lines_option(page):
    self_counts = {}
    for stack, count in run("--lines", LOG, ELF).stacks.items():
        leaf = re.fullmatch(r"smooth \((.*)\)", stack.split(";")[-1])
        if leaf:
            self_counts[leaf[1]] = self_counts.get(leaf[1], 0) + count
    shown = page("page.html", LOG, ELF)
    shown.open("#function=smooth")
    found = {line: int(own.split()[1]) for line, own, _total in shown.rows("#lines")}
    assert self_counts and {line: count for line, count in found.items() if count} == self_counts
    assert "tests/firmware" not in shown.path.read_text()


def test_source_text_goes_in_only_when_asked_for_and_only_for_sampled_lines(page):
    line = re.search(r"smooth \((\S+):(\d+)\) \d+$", run("--lines", LOG, ELF).text, re.MULTILINE)
    file, number = line[1], int(line[2])
    write(f"sources/{file}", "".join(f"\tsecret\t{at} </script><b>\n" for at in range(1, 1000)))
    inputs = [LOG, ELF, "--source-path=sources"]
    assert "secret" not in run(*inputs, "--format=html").text

    shown = page("page.html", *inputs, "--source")
    shown.open("#function=smooth")
    cell = f"{file}:{number} (newer than the ELF)secret {number} </script><b>"
    assert cell in shown.texts("#lines td") and not shown.texts("b")
    assert "secret 999" not in shown.path.read_text()

    assert "--source-path" in run(LOG, ELF, "--source", "--format=html").warnings[0]
    assert "-g" in run(write("in.folded", FOLDED), "--source", "--format=html").warnings[0]
