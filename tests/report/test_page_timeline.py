"""The HTML page's timeline."""

import re

import cbor2
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from support import compact, toy
from support.compact import PERIOD_TICKS, PERIOD_UNITS, TimedRecording
from support.program import ROOT, run, write

ROW_HEIGHT = 20
PERIOD_KEY, CPU_KEY, CPU_COUNT_KEY = 5, 3, 19
THREADS = ["net", "motor"]
NET, MOTOR = 1, 2
# The field of a saved track that has its flags, and two of those, as in docs/saved-profile.cddl.
TRACK_FLAGS, ESTIMATED, THINNED = 3, 1, 2


def chain(number):
    return [toy.inside(number), toy.inside(0)]


def four_seconds():
    """A second each of f1 in net, f2 in motor, a gap, and sleep. Marks start the first two."""
    timed = TimedRecording()
    for mark, number, thread in ("receive", 1, NET), ("<b>steer", 2, MOTOR):
        timed.mark(mark)
        for _ in range(100):
            timed.sample(chain(number), thread=thread)
    timed.mark("rest")
    timed.gap(100 * PERIOD_UNITS)
    timed.sleep(100 * PERIOD_UNITS)
    return write("uart.log", compact.log_of(timed.finish(threads=THREADS)))


def steady(name, number, samples, fields=None, recording_id=7):
    timed = TimedRecording()
    for _ in range(samples):
        timed.sample(chain(number), thread=NET)
    return write(name, compact.log_of(timed.finish(fields, THREADS), recording_id))


def self_counts(shown):
    counts = {name: int(own.split()[1]) for name, own, _total in shown.rows("#functions")}
    return {name: count for name, count in counts.items() if count}


def point(shown, share, row):
    """A place on the timeline, as an offset from its middle."""
    size = shown.one("#lanes").size
    return int((share - 0.5) * size["width"]), int((row + 0.5) * ROW_HEIGHT - size["height"] / 2)


def drag(shown, start, end, row=0):
    lanes = shown.one("#lanes")
    actions = ActionChains(shown.driver, duration=0)
    actions.move_to_element_with_offset(lanes, *point(shown, start, row)).click_and_hold()
    actions.move_to_element_with_offset(lanes, *point(shown, end, row)).release().perform()


def colour_at(shown, share, row):
    return shown.driver.execute_script(
        "const [canvas, share, y] = arguments;"
        "return [...canvas.getContext('2d').getImageData(share * canvas.width, y, 1, 1).data]",
        shown.one("#lanes"),
        share,
        (row + 0.5) * ROW_HEIGHT,
    )


def test_each_thread_has_a_lane_with_its_samples_and_the_gaps(page, toy_elf):
    shown = page("page.html", four_seconds(), toy_elf)
    lanes = shown.texts("#lane-labels .name")
    net, motor = (2 + lanes.index(thread) for thread in THREADS)
    nothing = [0, 0, 0, 0]
    busy = colour_at(shown, 0.11, net)
    assert busy != nothing and colour_at(shown, 0.11, motor) == nothing
    assert colour_at(shown, 0.36, motor) == busy and colour_at(shown, 0.36, net) == nothing
    assert colour_at(shown, 0.61, net) not in (busy, nothing)
    assert "gaps" in shown.texts("#timeline-notes")[0] and shown.figures()["Lost"] == "100"

    shown.open("#function=f1")
    assert colour_at(shown, 0.11, net) not in (busy, nothing)
    assert colour_at(shown, 0.36, motor) == busy
    shown.with_text("#lane-labels .name", "motor").click()
    assert self_counts(shown) == {"f2": 100}


def test_a_dragged_range_counts_what_its_options_do(page, toy_elf):
    inputs = [four_seconds(), toy_elf]
    shown = page("page.html", *inputs)
    drag(shown, 0.9, 0.1)
    counts = self_counts(shown)
    assert counts["f2"] == 100 and abs(counts["f1"] - 60) <= 1 and abs(counts["[asleep]"] - 60) <= 1
    options = shown.texts("#range-words")[0].split(": ")[1].split()
    kept = run(*inputs, *options).stacks
    assert counts == {stack.split(";")[-1]: count for stack, count in kept.items()}
    assert shown.texts(".frame title")[0] == f"all ({kept.total()} samples, 100.0%)"

    shown.one("#zoom-time").click()
    shown.driver.refresh()
    assert self_counts(shown) == counts
    drag(shown, 0.01, 0.15)  # of the zoomed axis, so from 0.43 s to 0.88 s
    assert abs(self_counts(shown)["f1"] - 45) <= 1
    shown.one("#lanes").send_keys(Keys.RIGHT, Keys.RIGHT)
    assert list(self_counts(shown)) == ["f2"]
    shown.one("#whole-time").click()
    assert self_counts(shown) == {"f1": 100, "f2": 100, "[asleep]": 100}


def test_a_click_among_the_marks_chooses_that_phase(page, toy_elf):
    shown = page("page.html", four_seconds(), toy_elf)
    drag(shown, 0.4, 0.4, row=1)
    assert self_counts(shown) == {"f2": 100}
    assert shown.one("#lanes").get_attribute("title").startswith("Mark <b>steer at 1")


def test_one_click_hides_idle_time(page, toy_elf):
    shown = page("page.html", four_seconds(), toy_elf, "--idle=^f2$")
    assert shown.texts("#in-view")[0].startswith("300 samples in view (3 s)")
    shown.one("#idle").click()
    assert shown.texts(".frame title")[-1] == "f1 (100 samples, 100.0%)"
    assert "net (100.0%)" in shown.texts("option")


def test_recordings_lie_end_to_end_and_unlike_rates_count_by_time(page, toy_elf):
    """A second of f1 at 100 Hz, and a second of f2 at 10 Hz."""
    slow = TimedRecording()
    for _ in range(10):
        slow.put(compact.walked_sample(chain(2), 10 * PERIOD_UNITS), 10 * PERIOD_UNITS, samples=1)
    slow_log = compact.log_of(slow.finish({PERIOD_KEY: 10 * PERIOD_TICKS}), recording_id=8)
    shown = page("page.html", steady("fast.log", 1, 100), write("slow.log", slow_log), toy_elf)
    shown.open("#range=0.505-1.505")
    assert sorted(row[:2] for row in shown.rows("#functions")[:2]) == [
        ["f1", "50.0% 50 samples"],
        ["f2", "50.0% 5 samples"],
    ]
    shown.open("#range=1.25-1.75")
    options = r"--from 0\.2(5|49999)s --to 0\.7(5|49999)s in recording 2"
    assert re.search(options, shown.texts("#range-words")[0])


def test_a_span_starts_the_axis(page, toy_elf):
    shown = page("page.html", steady("uart.log", 1, 1000), toy_elf, "--from=8.005s")
    assert "--from 8.005s" in shown.texts("#cautions .filter")[0]
    drag(shown, 0.25, 0.75)
    assert abs(self_counts(shown)["f1"] - 100) <= 1


def test_what_the_timeline_lacks_is_said_and_the_whole_stays_exact(page, toy_elf):
    saved = cbor2.loads(run(steady("uart.log", 1, 100), toy_elf, "--format=cbor").data)
    saved.pop("checksum", None)
    [track] = saved["timeline"]
    track[TRACK_FLAGS] = ESTIMATED | THINNED
    _interval, stack, _count, _weight = track[TRACK_FLAGS + 1][:4]
    track[TRACK_FLAGS + 1] = [40_000_000, stack, 1, 4] * 25
    untimed = write("in.folded", "f0;other 50\n")
    shown = page("page.html", write("thinned.cbor", cbor2.dumps(saved)), untimed)
    [notes] = shown.texts("#timeline-notes")
    assert "estimated" in notes and "thinned" in notes and "no time" in notes
    assert self_counts(shown) == {"f1": 100, "other": 50}
    shown.open("#range=0.01-0.41")
    assert shown.texts("#in-view")[0].startswith("About 40 samples")


def test_without_times_there_is_no_timeline(page):
    shown = page("page.html", write("in.folded", "main;work 3\n"))
    assert not shown.one("#timeline").is_displayed() and not shown.one("#idle").is_displayed()


def test_cpus_lie_side_by_side(page, toy_elf):
    def log_of_cpu(cpu):
        fields = {CPU_KEY: cpu, CPU_COUNT_KEY: 2}
        return steady(f"{cpu}.log", cpu + 1, 100, fields, recording_id=40 + cpu).read_bytes()

    first, second = (log_of_cpu(cpu).splitlines(keepends=True) for cpu in (0, 1))
    log = write("uart.log", b"".join(line for pair in zip(first, second) for line in pair))
    shown = page("page.html", log, toy_elf)
    shown.open("#range=0.005-0.205")
    assert shown.texts("#lane-labels button") == ["cpu0 net50.0%", "cpu1 net50.0%"]
    assert self_counts(shown) == {"f1": 20, "f2": 20}


def test_the_sample_of_the_readme_has_interrupts_threads_and_its_spike(page):
    """tests/firmware/drone.c saves its settings once, 3.9 s into the recording."""
    shown = page("page.html", ROOT / "samples/drone.log", ROOT / "samples/drone.elf")
    lanes = shown.texts("#lane-labels .name")
    assert lanes[0] == "[interrupt]" and {"control", "storage", "radio", "idle"} <= set(lanes)
    assert not shown.texts("#cautions .warning")
    shown.open("#thread=storage&range=3.9-4.1")
    assert "save_settings" in shown.names()
    shown.open("#thread=storage&range=0-3.8")
    assert "compress_log" in shown.names() and "save_settings" not in shown.names()
