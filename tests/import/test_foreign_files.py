"""Files of other tools are called what they are."""

import bz2
import gzip
import io
import tarfile

import pytest

from support.assembler import assemble, filler
from support.program import SAMPLE_ELF, SAMPLE_LOG, dump, run, write


def refusal(content):
    return run(write("input", content), SAMPLE_ELF, status=3).errors


def tar_of(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("member")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


FILES = {
    "bzip2": bz2.compress(b"text"),
    "tar archive": tar_of(b"text"),
    "gmon.out": b"gmon\1\0\0\0" + bytes(12),
    "Mach-O": bytes.fromhex("cffaedfe0c000001"),
    "PE": b"MZ".ljust(0x3C, b"\0") + (0x40).to_bytes(4, "little") + b"PE\0\0",
    "MCUboot": (0x96F3B83D).to_bytes(4, "little") + bytes(28),
    "callgrind": b"version: 1\ncreator: callgrind\nevents: Ir\nfn=main\n3 20\n",
    "Chrome trace": b'{"traceEvents":[]}',
    "map file": b"\nMemory Configuration\n\nName Origin\n\nLinker script and memory map\n",
}


@pytest.mark.parametrize("name", FILES)
def test_file_is_named(name):
    assert name in refusal(FILES[name])


@pytest.mark.parametrize("form", ["speedscope", "json", "svg", "html", "pprof"])
def test_our_reports_are_no_inputs(form):
    report = run("--format", form, SAMPLE_LOG, SAMPLE_ELF).data
    assert "not supported as an input" in refusal(report)
    if form == "pprof":
        assert "a pprof profile" in refusal(gzip.decompress(report))


def test_map_file_of_lld():
    assemble(filler("main"), flags="-Map=image.map")
    assert "map file" in run("image.map", SAMPLE_ELF, status=3).errors


def test_a_log_that_starts_like_another_file_is_read():
    elf = assemble(filler("main"), keeps_code=False)
    log = write("log", b"<!DOCTYPE html>\n" + dump([[0x1010]]))
    assert run(log, elf).text == "main 1\n"
