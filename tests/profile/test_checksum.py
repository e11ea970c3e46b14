"""A saved profile that has changed on its way is refused."""

import zlib

import cbor2

from support.program import run

STACKS = {"main;crc": 100, "main;filter": 400}


def saved():
    text = "".join(f"{stack} {count}\n" for stack, count in STACKS.items())
    return run("-", "--format=cbor", stdin=text.encode()).data


def test_it_is_the_crc_of_the_bytes_before_it():
    whole = saved()
    assert cbor2.loads(whole)["checksum"] == zlib.crc32(whole[:-4])


def test_a_flipped_bit():
    """In each byte of the two ends, which say that there is a checksum, and in some between."""
    whole = saved()
    size = len(whole)
    for offset in [*range(26), *range(26, size, 13), *range(size - 18, size)]:
        damaged = bytearray(whole)
        damaged[offset] ^= 1 << offset % 8
        assert "checksum" in run("-", stdin=bytes(damaged), status=3).errors, offset


def test_a_cut_or_an_addition():
    whole = saved()
    for damaged in whole[:10], whole[:-1], whole[:-18], whole[:90] + whole[91:], whole + b"\n":
        assert "cut off" in run("-", stdin=damaged, status=3).errors


def test_a_script_may_write_it_anew():
    assert run("-", stdin=cbor2.dumps({**cbor2.loads(saved()), "note": "ours"})).stacks == STACKS
