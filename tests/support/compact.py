"""Reads and writes compact lines from docs/compact-format.md alone, with Python's libraries."""

import base64
import io
import zlib

import cbor2

MARKER = b"@scfw:"
HEADER, THREAD, SAMPLES, END = range(4)


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def take_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 | take_varint(stream) << 7


def records_of(log):
    payloads = []
    for expected, line in enumerate(each for each in log.splitlines() if each.startswith(MARKER)):
        data = base64.b64decode(line[len(MARKER) :] + b"==")
        assert zlib.crc32(data[:-4]) == int.from_bytes(data[-4:], "little")
        body = io.BytesIO(data[4:-4])
        number, continues = divmod(take_varint(body), 2)
        assert number == expected
        payloads.append((payloads.pop() if continues else b"") + body.read())
    return [cbor2.loads(payload) for payload in payloads]


def log_of(records, recording_id=7, line_bytes=80):
    lines = []
    for payload in map(cbor2.dumps, records):
        for start in range(0, len(payload), line_bytes):
            data = recording_id.to_bytes(4, "little") + varint(2 * len(lines) + (start > 0))
            data += payload[start : start + line_bytes]
            data += zlib.crc32(data).to_bytes(4, "little")
            lines.append(MARKER + base64.b64encode(data).rstrip(b"=") + b"\n")
    return b"".join(lines)


def walked_stacks(group):
    """The addresses of each walked sample in a group, from the root."""
    stream, stack = io.BytesIO(group), []
    while head := stream.read(1):
        if head[0] & 1:
            take_varint(stream)
        stack = stack[: head[0] >> 1]
        while step := take_varint(stream):
            step -= 1
            stack.append((stack[-1] if stack else 0) + (~step if step & 1 else step))
        yield list(stack)
