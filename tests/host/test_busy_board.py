"""`record` against a busy board, which prints slowly and between the application's messages."""

import itertools

import pytest

from support.fake_sampler import SamplerConsole
from support.program import ROOT, run

LOG, ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
RECORDING = "".join(line for line in LOG.read_text().splitlines(True) if "@scfw:" in line)


@pytest.fixture(scope="module")
def whole():
    return run(LOG, ELF).stacks


def with_messages(*distances, message="motor: speed is normal\n"):
    """Puts a message after so many characters, and then after the next so many, in a round."""
    gaps = itertools.cycle(distances)

    def garble(text):
        pieces = []
        while text:
            size = next(gaps)
            pieces.append(text[:size])
            text = text[size:]
        return message.join(pieces)

    return garble


def record(board, *arguments, **options):
    return run("record", "--port", board.port, ELF, *arguments, **options)


@pytest.mark.parametrize("distances", [(3, 40), (7, 31, 55), (9, 2, 60)])
def test_cut_replies_and_cut_lines(whole, distances):
    with SamplerConsole(RECORDING, with_messages(*distances)) as board:
        result = record(board, "--duration=50ms", "--strict")
    assert result.stacks == whole and "scfw stop" not in board.commands


def test_a_short_recording_may_take_long_to_print(whole):
    with SamplerConsole(RECORDING, bytes_a_second=len(RECORDING) // 2) as board:
        result = record(board, "--duration=10ms", "--timeout=1s", "--strict")
    assert result.stacks == whole and "scfw stop" not in board.commands


def test_until_finds_its_line_after_a_piece(whole):
    middle = len(RECORDING) // 2
    recording = f"{RECORDING[:middle]}test passed\n{RECORDING[middle:]}"
    with SamplerConsole(recording) as board:
        result = record(board, "--until=^test passed", "--strict")
    assert result.stacks == whole and "scfw stop" in board.commands


def test_a_fault_in_the_middle_is_passed_on(whole):
    with SamplerConsole("scfw: error: the counter failed\n" + RECORDING) as board:
        result = record(board, "--duration=50ms")
    assert result.stacks == whole
    assert 'may be short: "scfw: error: the counter failed"' in result.errors


def test_listening_ends_with_a_dump_whose_end_is_cut(whole):
    with SamplerConsole(RECORDING, with_messages(20, 45), is_booting=True) as board:
        result = record(board, "--listen", "--timeout=1h", "--strict")
    assert result.stacks == whole
