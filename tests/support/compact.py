"""Reads and writes compact lines from docs/compact-format.md alone, with Python's libraries."""

import base64
import io
import zlib

import cbor2

MARKER = b"@scfw:"
HEADER, THREAD, SAMPLES, END, MARK_NAME, FLIGHT = range(6)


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


REPEAT = 224
CLOCK, WEIGHT, GAP, LATE, PROFILER, PROFILER_IN_IDLE_TIME, ASLEEP, MARK = range(240, 248)
UNTIMED_MARKS = 248
# With this clock, a period of 10 ms is exactly 40 time units of 256 ticks.
CLOCK_HZ, PERIOD_TICKS, UNIT_SHIFT, PERIOD_UNITS = 1_024_000, 10_240, 8, 40


def item(head, *fields):
    return bytes([head]) + b"".join(map(varint, fields))


def walked_sample(addresses, interval, thread=0):
    """A sample of version 2 that shares nothing with the one before; `addresses` from the leaf."""
    data, last = bytes([1]) + varint(32 * thread), 0
    for address in reversed(addresses):
        step = address - last
        data += varint((step if step >= 0 else ~step) + 1)
        last = address
    return data + varint(0) + varint(interval)


class TimedRecording:
    """Builds a recording of version 2 at 100 Hz, on RV32 and without a checksum."""

    def __init__(self, start=0):
        self.records, self.now, self.index = [], start, 0
        self.marks = []
        self.group, self.group_samples, self.weight = b"", 0, 1

    def put(self, data, units=0, samples=0):
        if not self.group:
            self.group, self.weight = item(CLOCK, self.now % 2**32), 1
        self.group += data
        self.now += units
        self.group_samples += samples
        if self.group_samples == 32:
            self.close_group()

    def close_group(self):
        if self.group:
            self.records.append([SAMPLES, self.index, self.group])
        self.index += self.group_samples
        self.group, self.group_samples = b"", 0

    def weigh(self, weight):
        self.put(b"")
        if weight != self.weight:
            self.put(item(WEIGHT, weight))
        self.weight = weight

    def sample(self, addresses, weight=1, thread=0, late=0):
        self.weigh(weight)
        if late:
            self.put(item(LATE, late))
        units = weight * max(late, 1) * PERIOD_UNITS
        self.put(walked_sample(addresses, units, thread), units, samples=1)

    def profiler(self, head=PROFILER, weight=1):
        self.weigh(weight)
        self.put(item(head, weight * PERIOD_UNITS), weight * PERIOD_UNITS, samples=1)

    def sleep(self, units):
        self.put(item(ASLEEP, units), units, samples=1)

    def gap(self, units):
        self.put(item(GAP, units), units)

    def mark(self, name, ticks=1):
        if name not in self.marks:
            self.marks.append(name)
            self.records.append([MARK_NAME, len(self.marks), name.encode()])
        self.put(item(MARK, self.marks.index(name) + 1, ticks))

    def finish(self, fields=None, threads=()):
        """Returns the records. `fields` go into the header and the end record."""
        self.close_group()
        header = {0: 2, 1: 243, 2: 4, 3: 0, 4: CLOCK_HZ, 5: PERIOD_TICKS, 6: 1, 7: 1}
        header |= {8: 0, 9: 0, 10: 0, 11: 0, 12: "timer", 13: [], 14: b"", 15: UNIT_SHIFT}
        header |= fields or {}
        end = header | {8: self.index, 11: self.now << UNIT_SHIFT}
        names = [[THREAD, number, name.encode()] for number, name in enumerate(threads, 1)]
        return [[HEADER, header], *names, *self.records, [END, end]]
