import random
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from support import compact, toy
from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, run, write
from support.simulation import saved_profile

FOLDED = "main;parse;lex 30\nmain;render;lex 10\nmain;render 60\n"
HOSTILE = '</script><b>&"]]><!--'
PERF = f"rx 1 c:\n\t1 poll (/a)\n\t2 main (/a)\n\n{HOSTILE} 2 c:\n\t1 send (/a)\n\t2 main (/a)\n\n"


@pytest.mark.parametrize("name", ["graph.svg", "page.html"])
def test_zoom_search_and_keyboard(page, name):
    shown = page(name, write("in.folded", FOLDED))
    full = shown.box("main").rect["width"]
    assert shown.box("parse").rect["width"] == pytest.approx(0.3 * full, abs=3)
    shown.box("parse").click()
    assert shown.names() == ["all", "main", "parse", "lex"]
    assert shown.box("lex").rect["width"] == pytest.approx(full, abs=3)
    shown.one("#reset").click()
    shown.one("#search").send_keys("^le")
    assert (shown.texts("#matched"), shown.names(".match")) == (["Matched: 40.0%"], ["lex", "lex"])
    shown.driver.execute_script("document.getElementById('frames').focus()")
    shown.driver.switch_to.active_element.send_keys(Keys.UP, Keys.UP, Keys.LEFT, Keys.ENTER)
    assert (
        shown.texts("#details") == ["parse (30 samples, 30.0%)"] and "render" not in shown.names()
    )


@pytest.mark.parametrize("name", ["graph.svg", "page.html"])
def test_hostile_names_stay_text(page, name):
    shown = page(name, write("in.folded", f"main;{HOSTILE} 1\n".encode() + b"main;a\x01\xff 1\n"))
    assert shown.names() == ["all", "main", HOSTILE, "a??"] and shown.texts("b") == []


def test_inlined_frames_are_told_apart(page):
    assert set(page("graph.svg", "--inline", SAMPLE_LOG, SAMPLE_ELF).names(".inlined")) == {
        "work [inlined]"
    }


def test_inverted_view_and_table(page):
    shown = page("page.html", write("in.folded", FOLDED))
    assert shown.texts("td button") == ["render", "lex", "main", "parse"]
    shown.one("[data-sort=total]").send_keys(Keys.ENTER)
    assert shown.texts("td button") == ["main", "render", "lex", "parse"]
    shown.one("#invert").click()
    assert shown.texts(".frame title")[1:3] == [
        "render (60 samples, 60.0%)",
        "lex (40 samples, 40.0%)",
    ]


def test_thread_filter_health_and_dark_mode(page):
    shown = page("page.html", write("perf.txt", PERF), "--no-comm")
    assert (
        dict(zip(shown.texts("dt"), shown.texts("dd"))).items()
        >= {"Samples": "2", "Lost": "0"}.items()
    )
    Select(shown.one("#thread")).select_by_visible_text(f"{HOSTILE} (50.0%)")
    assert shown.names() == ["all", "main", "send"]
    colours = []
    for scheme in ("dark", "light"):
        shown.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        colours.append(
            int(shown.one("body").value_of_css_property("background-color")[5:].split(",")[0])
        )
    assert colours[0] < 50 < 200 < colours[1]


def test_the_page_gives_the_overhead_and_the_longest_delay(page, toy_elf):
    recording = compact.TimedRecording()
    for _ in range(97):
        recording.sample([toy.inside(0)])
    for _ in range(3):
        recording.profiler()
    longest_delay = {16: compact.CLOCK_HZ // 4000}
    log = write("uart.log", compact.log_of(recording.finish(longest_delay)))
    shown = page("page.html", log, toy_elf)
    cards = dict(zip(shown.texts("dt"), shown.texts("dd")))
    assert cards["Profiler's overhead"] == "3.0%"
    assert cards["Interrupts masked"] == "for up to 250 us"


def test_differential_graph_shows_what_is_gone(page):
    shown = page(
        "diff.svg",
        "diff",
        write("a", "main;old 500\nmain;same 500\n"),
        write("b", "main;new 500\nmain;same 500\n"),
    )
    assert [shown.names(colour) for colour in (".c23", ".c19", ".c16")] == [
        ["old"],
        ["new"],
        ["all", "main", "same"],
    ]


SLOWED = [("app", ["main", "light"], 1)] * 300 + [("hog", ["main", "heavy"], 9)] * 100


def test_the_page_weighs_samples_by_their_periods(page):
    shown = page("page.html", write("slowed.cbor", saved_profile(SLOWED)))
    assert "heavy (100 samples, 75.0%)" in shown.texts(".frame title")
    assert shown.texts("td")[:3] == ["heavy", "75.0% 100 samples", "75.0% 100 samples"]
    assert shown.texts("option")[1:] == ["app (25.0%)", "hog (75.0%)"]


def test_a_differential_graph_weighs_both_sides(page):
    before = write("before.cbor", saved_profile(SLOWED + [("app", ["main", "light"], 3)] * 200))
    shown = page("diff.svg", "diff", before, write("after.cbor", saved_profile(SLOWED)))
    assert "heavy (100 samples, 75.0%, was 50.0%)" in shown.texts(".frame title")
    full = shown.box("main").rect["width"]
    assert shown.box("heavy").rect["width"] == pytest.approx(0.625 * full, abs=3)


def test_large_profile_draws_only_what_is_visible(page):
    chance = random.Random(1)
    stacks = "".join(
        ";".join(f"f{chance.randrange(9)}_{depth}" for depth in range(10)) + " 1\n"
        for _ in range(50_000)
    )
    shown = page("page.html", write("in.folded", stacks))
    assert shown.names()[0] == "all" and 800 < len(shown.names()) < 6000


def test_speedscope_opens_our_export(driver):
    run(write("in.folded", FOLDED), "-o", "profile.speedscope.json")
    driver.get((ROOT / "tests/node_modules/speedscope/dist/release/index.html").as_uri())
    WebDriverWait(driver, 30).until(lambda _: driver.find_element("id", "file")).send_keys(
        str(Path("profile.speedscope.json").absolute())
    )
    WebDriverWait(driver, 30).until(
        lambda _: "profile" in driver.title or "samples" in driver.title
    )
    driver.find_element("css selector", "body").send_keys("3")
    assert WebDriverWait(driver, 30).until(
        lambda _: "render" in driver.find_element("css selector", "body").text
    )
    driver.get_log("browser")
