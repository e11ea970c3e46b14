"""`record` against the real console, built with SCFW_SMP. Its CPUs run at the same time."""

import base64
import json
import shlex
import zlib
from pathlib import Path

from support import compact
from support.program import BUILD, run

BOARD = BUILD / "tests/several_cpus"
LARGE_BUFFER, SMALL_BUFFER = 65536, 2400
CPU, CODE, CPU_COUNT = 3, 13, 19
EACH_IN_ITS_FUNCTION = {"cpu0;roamer;f1", "cpu1;roamer;f2", "cpu2;roamer;f3"}


def record(elf, *options, buffer=LARGE_BUFFER, working=3, command="", **expected):
    board = shlex.join([str(BOARD), str(buffer), str(working), command])
    # The board's code is not the ELF's.
    fixed = ["--force", "--by-cpu", "--by-thread", "--save=uart.log", f"--exec=exec {board}"]
    return run("record", elf, *fixed, *options, **expected)


def doubts(elf):
    report = json.loads(run(elf, "uart.log", "--force", "--format=json").text)
    return {each["kind"]: each for each in report["health"]["doubts"]}


def recordings():
    """The records in the log, by their recording's id."""
    logs = {}
    for line in Path("uart.log").read_bytes().splitlines(keepends=True):
        if line.startswith(compact.MARKER):
            start = base64.b64decode(line[len(compact.MARKER) :][:8])
            logs.setdefault(int.from_bytes(start[:4], "little"), []).append(line)
    return {key: compact.records_of(b"".join(lines)) for key, lines in logs.items()}


def assert_whole(result, periods, rounds=1):
    """On a host that stalls, the first CPU may stop the others, which are a period behind."""
    assert set(result.stacks) == EACH_IN_ITS_FUNCTION
    assert all(periods - 2 * rounds <= count <= periods for count in result.stacks.values())


def test_a_stream_has_every_cpu(toy_elf):
    assert_whole(record(toy_elf, "--duration=3s", "--strict"), 300)
    found = recordings()
    ends = [records[-1] for _, records in sorted(found.items())]
    assert [(end[0], end[1][CPU], end[1][CPU_COUNT]) for end in ends] == [
        (compact.END, cpu, 3) for cpu in range(3)
    ]
    assert max(found) - min(found) == 2
    part = zlib.crc32(bytes(8))
    assert all(end[1][CODE][0][1:] == [64] + 8 * [part] for end in ends)


def test_each_buffered_round_is_one_dump(toy_elf):
    result = record(toy_elf, "--duration=1s", "--rounds=2", "--buffered", "--strict")
    assert_whole(result, 200, rounds=2)
    assert "in 2 dumps on 3 CPUs" in result.errors
    last = run(toy_elf, "uart.log", "--force", "--by-cpu", "--by-thread", "--dump=last", "--strict")
    assert_whole(last, 100)


def test_rings_that_wrap_while_another_cpu_prints_stay_intact(toy_elf):
    result = record(toy_elf, "--duration=20s", buffer=SMALL_BUFFER)
    assert set(result.stacks) == EACH_IN_ITS_FUNCTION
    assert not {"missing-lines", "no-end", "missing-cpu", "stalled-cpu"} & set(doubts(toy_elf))


def test_a_mark_belongs_to_its_cpu(toy_elf):
    whole = record(toy_elf, "--duration=1s", "--strict").stacks
    in_phase = run(toy_elf, "uart.log", "--force", "--by-cpu", "--by-thread", "--phase=period")
    assert in_phase.stacks == {"cpu1;roamer;f2": whole["cpu1;roamer;f2"]}


def test_a_trigger_ends_the_flight_recording_of_every_cpu(toy_elf):
    options = "--trigger", "--send=scfw trigger", "--until=never", "--strict"
    result = record(toy_elf, *options, buffer=SMALL_BUFFER)
    assert set(result.stacks) == EACH_IN_ITS_FUNCTION
    assert result.errors.count("up to its trigger") == 3


def test_a_listener_waits_for_the_last_cpu(toy_elf):
    result = record(toy_elf, "--listen", "--strict", command="scfw stream 1000 100\n")
    assert_whole(result, 100)
    assert Path("uart.log").read_bytes().rstrip().endswith(b"scfw: done")


def test_a_cpu_that_takes_no_interrupts_is_named(toy_elf):
    result = record(toy_elf, "--duration=1s", working=2)
    assert set(result.stacks) == EACH_IN_ITS_FUNCTION - {"cpu2;roamer;f3"}
    stalled = doubts(toy_elf)["stalled-cpu"]
    assert stalled["cause"] == "CPU 2 was sampled for only 0% of dump 1"
    assert stalled["samples"] == 100
