"""Compact recordings that real firmware printed, whole and damaged."""

import json
import random
import re
import zlib
from collections import Counter

import cbor2
import pytest
from elftools.elf.elffile import ELFFile

from support import compact, workloads
from support.program import ROOT, run, script_chains, write

BUILD_ID = "-DSETTINGS=.build_id={build_id_note+16,build_id_end}"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    log, elf = workloads.record("m3", tmp_path_factory.mktemp("compact"), workload="library")
    return log.read_bytes(), elf, run("--strict", log, elf).stacks


def lost_samples(result):
    found = re.search(r"(\d+) samples? lost$|(\d+) samples? lost[,;]", result.errors, re.M)
    return int(found[1] or found[2]) if found else 0


def code_of(elf):
    with open(elf, "rb") as stream:
        text = ELFFile(stream).get_section_by_name(".text")
        return text["sh_offset"], text.data()


def test_independent_decoder_reads_the_records(recording):
    log, elf, stacks = recording
    records = compact.records_of(log)
    kind, end = records[-1]
    assert (records[0][0], kind) == (compact.HEADER, compact.END)
    assert [end[key] for key in range(8)] == [1, 40, 4, 0, 25_000_000, 12500, 1, 0]
    assert end[8] == stacks.total() and end[12] == "SysTick"
    assert {each[2] for each in records if each[0] == compact.THREAD} == {b"first", b"second"}
    [[start, size, *checksums]] = end[13]
    code, part = code_of(elf)[1], -(-size // 8)
    assert (start, size) == (0, len(code))
    assert checksums == [zlib.crc32(code[at : at + part]) for at in range(0, size, part)]
    assert max(map(len, log.splitlines())) <= 126


def test_independent_decoder_reads_walked_samples(tmp_path):
    flags = f"{workloads.WALKED} -DSETTINGS=.line_length=40"
    log, elf = workloads.record("rv32", tmp_path, flags)
    groups = [each[2] for each in compact.records_of(log.read_bytes()) if each[0] == 2]
    leaves = [stack[-1] for group in groups for stack in compact.walked_stacks(group)]
    chains = script_chains(run("--format=script", log, elf).text)
    assert leaves == [frames[0][0] for _, frames in chains]
    assert max(map(len, log.read_bytes().splitlines())) <= 40


@pytest.mark.parametrize("decorate", [
    lambda line: b"[12:00:01.123] \x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J" + line + b"\r\n",
    lambda line: b"<inf> app: 00000000800016e4\n00> " + line + b" (rig 4)\r",
    lambda line: line + b"\n" + line + b"\n",
    lambda line: (line + b"\r\n").decode().encode("utf-16-le"),
    lambda line: b"sensor rea" + line + b"ding 17\n",
    lambda line: line + b"\\r\\n\n",
])  # fmt: skip
def test_loggers_change_nothing(recording, decorate):
    log, elf, stacks = recording
    assert run("-", elf, stdin=b"".join(map(decorate, log.splitlines()))).stacks == stacks


def test_a_changed_or_lost_line_never_changes_a_count_silently(recording):
    log, elf, stacks = recording
    chance = random.Random(1)
    for _ in range(150):
        lines = log.splitlines(keepends=True)
        at = chance.randrange(len(lines))
        changed = bytearray(lines[at])
        changed[chance.randrange(len(changed))] = chance.randrange(256)
        lines[at] = chance.choice([b"", bytes(changed)])
        result = run("-", elf, stdin=b"".join(lines))
        assert not result.stacks - stacks
        assert stacks.total() - result.stacks.total() == lost_samples(result) <= 64


def test_a_second_printing_fills_gaps_and_doubles_nothing(tmp_path):
    log, elf = workloads.record("m3", tmp_path, "-DPRINTS=2")
    lines = log.read_bytes().splitlines(keepends=True)
    once = run("--strict", "-", elf, stdin=b"".join(lines[: len(lines) // 2])).stacks
    assert run("--strict", log, elf).stacks == once
    del lines[20:40]
    assert run("--strict", "-", elf, stdin=b"".join(lines)).stacks == once


def test_the_same_recording_after_a_reboot_counts_again(recording):
    log, elf, stacks = recording
    assert run("--strict", "-", elf, stdin=log + log).stacks == stacks + stacks
    assert run("--dump=last", "-", elf, stdin=log + log).stacks == stacks


def test_a_reader_may_join_late_and_leave_early(tmp_path):
    log, elf = workloads.stream("m3", tmp_path, 150)
    lines = log.read_bytes().splitlines(keepends=True)
    result = run("-", elf, stdin=b"".join(lines[len(lines) // 4 : len(lines) // 2]))
    assert 400 < result.stacks.total() < 600 and not result.stacks - run(log, elf).stacks
    assert "no end record" in result.errors and "[unknown]" not in result.text


def test_unknown_records_and_keys_are_skipped_and_newer_versions_refused(recording):
    log, elf, stacks = recording
    records = compact.records_of(log)
    records[0][1][99] = {"later": [1.5]}
    records.insert(3, [77, "later"])
    assert run("--strict", "-", elf, stdin=compact.log_of(records)).stacks == stacks
    records[0][1][0] = records[-1][1][0] = 3
    assert "version 3" in run("-", elf, stdin=compact.log_of(records), status=3).errors


def test_a_recording_on_the_kernel_tick_warns(recording):
    log, elf, _ = recording
    records = compact.records_of(log)
    records[0][1][12] = records[-1][1][12] = "kernel tick"
    [warning] = run("-", elf, stdin=compact.log_of(records) * 2).warnings
    assert "kernel's tick" in warning


def test_other_code_is_refused_by_its_checksum(recording):
    log, elf, stacks = recording
    changed = bytearray(elf.read_bytes())
    changed[code_of(elf)[0] + 0x2001] ^= 0x10
    wrong = write("wrong.elf", bytes(changed))
    assert "checksum" in run("-", wrong, stdin=log, status=4).errors
    assert run("--force", "-", wrong, stdin=log).stacks.total() == stacks.total()


def test_a_breakpoint_explains_another_checksum(recording):
    log, elf, stacks = recording
    records, code = compact.records_of(log), bytearray(code_of(elf)[1])
    code[0x100:0x102] = b"\x00\xbe"
    for description in (records[0][1], records[-1][1]):
        description[13][0][2] = zlib.crc32(code[: -(-len(code) // 8)])
    result = run("-", elf, stdin=compact.log_of(records))
    assert result.stacks == stacks and "a breakpoint" in result.warnings[0]


def test_a_signed_header_explains_another_checksum(recording):
    log, elf, stacks = recording
    content, start = bytearray(elf.read_bytes()), code_of(elf)[0]
    content[start : start + 64] = bytes(64)
    result = run("-", write("unsigned.elf", bytes(content)), stdin=log)
    assert result.stacks == stacks and "a signed header" in result.warnings[0]


def test_fill_between_sections_explains_another_checksum(recording):
    log, elf, stacks = recording
    with open(elf, "rb") as stream:
        in_flash = [
            each for each in ELFFile(stream).iter_sections() if each["sh_flags"] in (2, 130)
        ]
        end = max(each["sh_addr"] + each["sh_size"] for each in in_flash)
    records = compact.records_of(log)
    for description in (records[0][1], records[-1][1]):
        description[13].append([end - 8, 64, 12345])
    result = run("-", elf, stdin=compact.log_of(records))
    assert result.stacks == stacks and "fill between sections" in result.warnings[0]


def test_a_variable_among_the_code_explains_another_checksum(recording):
    """As in a section for RAM or ITCM that holds both."""
    log, elf, stacks = recording
    with open(elf, "rb") as stream:
        data = ELFFile(stream).get_section_by_name(".data")
    records = compact.records_of(log)
    for description in (records[0][1], records[-1][1]):
        description[13].append([data["sh_addr"], data["sh_size"], 12345])
    result = run("-", elf, stdin=compact.log_of(records))
    assert result.stacks == stacks and "a variable among the code" in result.warnings[0]


def test_two_cpus_may_mix_their_lines(recording):
    log, elf, stacks = recording
    logs = []
    for cpu in (0, 1):
        records = compact.records_of(log)
        records[0][1][3] = records[-1][1][3] = cpu
        logs.append(compact.log_of(records, recording_id=cpu).splitlines(keepends=True))
    mixed = b"".join(first + second for first, second in zip(*logs))
    assert run("--strict", "-", elf, stdin=mixed).stacks == stacks + stacks
    saved = cbor2.loads(run("--format=cbor", "-", elf, stdin=mixed).data)
    assert {stack[1] for stack in saved["stacks"]} == {0, 1}


def test_another_build_id_is_refused_with_both(tmp_path):
    log, elf = workloads.record(
        "m3", tmp_path / "a", BUILD_ID, link_flags="-Wl,--build-id=0xaabbccdd"
    )
    _, other = workloads.record(
        "m3", tmp_path / "b", BUILD_ID, link_flags="-Wl,--build-id=0x11223344"
    )
    run("--strict", log, elf)
    errors = run(log, other, status=4).errors
    assert "aabbccdd" in errors and "11223344" in errors
    assert run(log, "--debug-path", tmp_path).stacks == run(log, elf).stacks


def test_without_cfi_the_result_is_called_approximate(recording):
    log, elf, stacks = recording
    workloads.firmware.call("arm-none-eabi-strip", "--strip-debug", elf, "-o", "bare.elf")
    result = run("-", "bare.elf", stdin=log)
    assert f"{stacks.total()} approximate" in result.errors
    assert (result.stacks & stacks).total() > 0.9 * stacks.total()


def test_profiles_hold_code_addresses_only(recording):
    log, elf, _ = recording
    chains = list(script_chains(run("--format=script", "-", elf, stdin=log).text))
    assert max(at for _, frames in chains for at, _ in frames) < len(code_of(elf)[1])
    assert set(Counter(thread for thread, _ in chains)) == {"first", "second", "[interrupt]"}
    assert "first" in json.dumps(json.loads(run("--format=json", "-", elf, stdin=log).text))


def test_version_1_recording_stays_readable():
    result = run("--strict", ROOT / "samples/threads.log", ROOT / "samples/threads.elf")
    end = compact.records_of((ROOT / "samples/threads.log").read_bytes())[-1][1]
    assert result.stacks.total() == end[8] and "[unknown]" not in result.text
