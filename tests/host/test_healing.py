"""`record` heals what it can, and what it cannot becomes a doubt that the saved log keeps."""

import json
import os
import threading
from pathlib import Path

import pytest

from support import compact
from support.fake_links import Server, plug_in
from support.fake_sampler import BufferingConsole, SamplerConsole, StallingConsole
from support.fake_shell import PerfShell, Terminal
from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, finish, run, start, wait_until, write

LOG, ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
DUMP = SAMPLE_LOG.read_bytes().replace(b"\n", b"\r\n")
CODE, STREAMED, DROPPED = 13, 7, 9
RECORDS = compact.records_of(LOG.read_bytes())
RECORDING = compact.log_of(RECORDS).decode()
DUMPED = "scfw: dumped\n"
RUN_DOUBTS = {"cut-short", "reboot", "repeated-round", "sampler-error"}


@pytest.fixture(scope="module")
def whole():
    return run(LOG, ELF).stacks


@pytest.fixture(scope="module")
def once():
    return run(SAMPLE_LOG, SAMPLE_ELF).stacks


def changed(fields):
    described = (compact.HEADER, compact.END)
    return [[r[0], r[1] | fields] if r[0] in described else r for r in RECORDS]


def record(board, *arguments, elf=ELF, **options):
    return run("record", "--port", board.port, "--save=raw.log", elf, *arguments, **options)


def health(*inputs):
    return json.loads(run("--format=json", *inputs).text)["health"]


def doubts_of(*inputs):
    return {doubt["kind"] for doubt in health(*inputs)["doubts"]}


def run_doubts(*inputs):
    """Without the wrong rate, which most replayed recordings have."""
    return doubts_of(*inputs) & RUN_DOUBTS


def printings(*losses, records=None):
    """One printing for each function that says which of its lines are lost."""
    records = records or changed({STREAMED: 0})
    lines = compact.log_of(records * len(losses)).decode().splitlines(True)
    size = len(lines) // len(losses)
    return [
        "".join(lines[n * size + i] for i in range(size) if not is_lost(i, size)) + DUMPED
        for n, is_lost in enumerate(losses)
    ]


def nothing(*_):
    return False


@pytest.mark.parametrize(
    "losses",
    [
        [nothing],
        [lambda i, _: i == 30, nothing],
        [lambda i, _: i == 30, lambda i, _: i == 60],
        [lambda i, size: i > size - 3, nothing],
        [lambda i, _: i < 40, lambda i, _: i > 20, nothing],
        [lambda *_: True, nothing],
    ],
)
def test_a_damaged_dump_is_asked_for_again(whole, losses):
    with BufferingConsole(printings(*losses)) as board:
        result = record(board, "--buffered", "--strict")
    assert board.commands.count("scfw dump") == len(losses)
    assert result.stacks == whole == run("raw.log", ELF, "--strict").stacks


def test_a_dump_that_is_always_damaged_is_not_asked_for_forever(whole):
    with BufferingConsole(printings(*[lambda i, _: i == 30] * 9)) as board:
        result = record(board, "--buffered")
    assert board.commands.count("scfw dump") == 4
    assert result.stacks.total() + health("raw.log", ELF)["lost_samples"] == whole.total()


def test_what_the_target_itself_dropped_is_not_asked_for():
    with BufferingConsole(printings(nothing, records=changed({DROPPED: 3}))) as board:
        record(board, "--buffered")
    assert board.commands.count("scfw dump") == 1


def test_a_dump_whose_closing_reply_is_lost(whole):
    with BufferingConsole([RECORDING]) as board:
        assert record(board, "--buffered", "--timeout=500ms", "--strict").stacks == whole


@pytest.mark.parametrize("status, doubts", [("ready", set()), ("busy", {"cut-short"})])
def test_a_recording_that_does_not_say_done(whole, status, doubts):
    class Overdue(BufferingConsole):
        def execute(self, line):
            if line.startswith("scfw record"):
                self.say("scfw: recording\n")
            elif line == "scfw status" and any("record" in each for each in self.commands):
                self.say(f"scfw: {status}\n")
            else:
                super().execute(line)

    with Overdue(printings(nothing)) as board:
        result = record(board, "--buffered", "--duration=10ms", "--timeout=600ms")
    assert result.stacks == whole and run_doubts("raw.log", ELF) == doubts


def test_a_stream_with_a_cut_end_and_no_done_is_no_reboot(whole):
    def garble(text):
        return text.replace("scfw: done\n", "").replace("@scfw:Bw", "@scfw:Btick\nw")

    with SamplerConsole(RECORDING, garble) as board:
        assert record(board, "--timeout=1s", "--strict").stacks == whole


def test_perf_cannot_print_again():
    lines = DUMP.splitlines(True)
    with PerfShell([b"".join(lines[:50] + lines[53:])]) as board:
        result = record(board, "--duration=50ms", elf=SAMPLE_ELF)
    assert "cannot be asked for again" in result.errors


OTHER_FIRMWARE = compact.log_of(changed({CODE: [[0, 64, 1]]})).decode()


def test_a_wrong_elf_stops_a_stream():
    with StallingConsole(OTHER_FIRMWARE) as board:
        result = record(board, "--duration=1h", "-o", "out", status=4)
    assert board.commands[-1] == "scfw stop" and "of raw.log" in result.errors
    assert run("raw.log", ELF, "--force").stacks and not Path("out").exists()


def test_force_goes_on_with_a_wrong_elf(whole):
    with StallingConsole(OTHER_FIRMWARE, seconds=0.3) as board:
        assert record(board, "--force").stacks.total() == whole.total()
    assert "scfw stop" not in board.commands


def test_a_wrong_elf_ends_the_rounds_and_the_listening():
    with PerfShell([DUMP] * 9) as board:
        record(board, "--duration=50ms", "--rounds=9", status=4)
    assert len(board.dumps) == 8
    with BufferingConsole([OTHER_FIRMWARE + DUMPED] * 9) as board:
        record(board, "--buffered", "--rounds=9", status=4)
    assert len(board.printings) == 8
    with SamplerConsole(OTHER_FIRMWARE, is_booting=True) as board:
        record(board, "--listen", "--duration=1h", status=4)


def test_an_elf_from_a_pipe_is_read_once(whole):
    with SamplerConsole(RECORDING) as board:
        result = record(board, "--freq=5000", elf="-", stdin=ELF.read_bytes())
    assert result.stacks == whole and "asked for 5000 Hz" in result.errors


@pytest.mark.parametrize("chatter", ["", "heartbeat\n"])
def test_a_hang_is_noticed_and_the_samples_are_kept(whole, chatter):
    with StallingConsole(RECORDING, is_alive=False, chatter=chatter) as board:
        result = record(board, "--duration=1h", "--timeout=600ms", status=3)
    assert "has hung" in result.errors and 0.3 < result.stacks.total() / whole.total() < 0.7
    assert run_doubts("raw.log", ELF) == {"cut-short"}


def test_a_silent_board_that_answers_has_not_hung(whole):
    with StallingConsole(RECORDING, seconds=1.5) as board:
        result = record(board, "--timeout=1s", "--until=busy|status", "--duration=2s", "--strict")
    assert result.stacks == whole and "scfw stop" not in board.commands
    assert board.commands.count("scfw status") > 1


def test_a_busy_shell_has_not_hung_while_no_samples_are_due(whole):
    with StallingConsole(RECORDING, seconds=1.2, is_alive=False) as board:
        assert record(board, "--timeout=600ms", "--freq=1").stacks == whole


def test_a_board_that_prints_in_slices_may_answer_late(whole):
    with StallingConsole(RECORDING, seconds=1.2, is_alive=False) as board:
        board.garble = lambda text: text.replace("@scfw:Bw", "@scfw:Btick\nw")
        assert record(board, "--duration=50ms", "--timeout=600ms", "--strict").stacks == whole


class Unplugged(StallingConsole):
    """Goes off in the middle of a line of its stream."""

    def stream(self):
        self.say("scfw: recording\n" + self.first[:-9])
        wait_until(lambda: Path("raw.log").read_text().endswith(self.first[-30:-9]))
        self.is_on = False


def test_a_port_that_comes_back_is_reopened(whole):
    with Unplugged(RECORDING) as first, SamplerConsole(RECORDING) as second:
        plug_in(first, "by-id")
        process = start(
            "record", "--port=by-id", "--save=raw.log", "--send=go", ELF, "-o", "p.cbor"
        )
        wait_until(lambda: not first.is_on)
        plug_in(second, "by-id")
        finish(process)
        wait_until(lambda: "go" in second.commands)
    assert 1.3 < run("p.cbor").stacks.total() / whole.total() < 1.7
    assert run_doubts("p.cbor") == run_doubts("raw.log", ELF) == {"reboot"}
    assert run("raw.log", ELF, "--dump=last", "--strict").stacks == whole


def test_a_listener_follows_a_port_that_comes_back(whole):
    class Booting(Terminal):
        def serve(self, data):
            self.put(b"booting\n")

    with Booting() as first, SamplerConsole(RECORDING) as second:
        plug_in(first, "by-id")
        process = start("record", "--port=by-id", "--save=raw.log", "--listen", "--strict", ELF)
        wait_until(lambda: Path("raw.log").exists() and Path("raw.log").stat().st_size)
        plug_in(second, "by-id")
        first.is_on = False
        second.stream()
        assert finish(process).stacks == whole


def test_a_port_that_stays_away_and_a_stranger_with_its_number():
    def take_over_number():
        first.thread.join()
        with Terminal() as stranger:
            # As if the kernel had given out the old number again: the link itself is unchanged.
            plug_in(stranger, "number")
            wait_until(lambda: process.poll() is not None)
        received.append(stranger.received)

    received = []
    with Unplugged(RECORDING) as first:
        plug_in(first, "number")
        os.symlink("number", "link")
        process = start("record", "--port=link", "--save=raw.log", "--timeout=600ms", ELF)
        thread = threading.Thread(target=take_over_number)
        thread.start()
        result = finish(process)
        thread.join()
    assert result.stacks and "link was lost" in result.errors and received == [b""]
    assert run_doubts("raw.log", ELF) == {"cut-short"}


def test_a_server_that_comes_back_is_connected_to_again(whole):
    with Unplugged(RECORDING) as first, SamplerConsole(RECORDING) as second:
        with Server(first, second) as server:
            result = run("record", "--tcp", server.address, "--save=raw.log", ELF)
    assert 1.3 < result.stacks.total() / whole.total() < 1.7
    assert run_doubts("raw.log", ELF) == {"reboot"}


@pytest.mark.parametrize(
    "arguments, kind, strict_status", [([], "repeated-round", 0), (["--send=go"], "reboot", 3)]
)
def test_a_reboot_is_damage_where_it_splits_the_workload(once, arguments, kind, strict_status):
    def crash_in_second_round(shell, line):
        is_due = line == "perf printbuf" and shell.commands.count(line) == 2
        if is_due:
            shell.reboot()
        return is_due or line == "go"

    with PerfShell([DUMP] * 3, fault=crash_in_second_round) as board:
        result = record(board, "--duration=50ms", "--rounds=2", *arguments, elf=SAMPLE_ELF)
    assert result.stacks == once + once and run_doubts("raw.log", SAMPLE_ELF) == {kind}
    run("raw.log", SAMPLE_ELF, "--strict", status=strict_status)


def test_an_error_and_a_wrong_rate_are_doubts():
    with SamplerConsole("scfw: error: the counter failed\n" + RECORDING) as board:
        record(board, "--freq=5000", "-o", "p.cbor")
    assert doubts_of("p.cbor") == doubts_of("raw.log", ELF) >= {"sampler-error", "wrong-rate"}
    run("p.cbor", "--strict", status=3)


@pytest.mark.parametrize("error, status", [("", 0), ("scfw: error: the counter failed\n", 5)])
def test_check_cannot_pass_a_run_that_went_wrong(error, status):
    with SamplerConsole(error + RECORDING) as board:
        record(board, "-o", "p.cbor")
    run("check", "--min", ".*=50%", "p.cbor", status=status)


def test_a_note_counts_once_and_cannot_claim_a_loss():
    bare_words = DUMP[DUMP.index(b"\n", DUMP.index(b"Perf buf length")) :]
    notes = b"\n12:00:01 scfw-record: cut-short: it hung\nscfw-record: slow-link: so it says\n"
    doubts = health(write("raw.log", bare_words + notes), SAMPLE_ELF)["doubts"]
    counts = {doubt["kind"]: doubt["occurrences"] for doubt in doubts}
    assert counts["cut-short"] == counts["other"] == 1 and "slow-link" not in counts


@pytest.mark.parametrize("cpus", [1, 4])
def test_the_newer_perf_gives_its_rate_by_its_timer(once, cpus):
    def announce(shell, line):
        if line.startswith("perf record"):
            shell.say(f"Number of CPUs: {cpus}")

    fires = once.total() // cpus
    lines = [f"CPU {cpu}: Attempts={fires}, Samples={fires}" for cpu in range(cpus)]
    ending = "\r\n".join([f"Timer fires: {fires}", "", *lines, "=" * 22, "Perf done!"])
    with PerfShell([DUMP], ending=ending, fault=announce) as board:
        result = record(board, "--duration=200ms", f"--freq={5 * fires}", elf=SAMPLE_ELF)
    assert result.stacks == once and "asked for" not in result.errors


def test_arguments_that_the_console_would_ignore_are_refused():
    with SamplerConsole(RECORDING) as board:
        assert "too long" in record(board, "--record-args", "x" * 40, status=3).errors
    assert set(board.commands) == {"scfw status"}
