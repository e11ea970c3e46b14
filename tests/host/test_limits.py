"""Past each limit in docs/limits.md comes a quick refusal, within 256 MiB and 10 s of CPU."""

import random
import resource

import cbor2
import pytest

from support import compact
from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, SANITIZED, dump, run, write

SAVED = (ROOT / "tests/report/version-1.cbor").read_bytes()
PERF_HEADER = b"ls 7 1.5: 9 cycles:\n"


def capped(*arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        # The sanitizers reserve terabytes of address space.
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    return run(*arguments, preexec_fn=cap, **options)


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"a;b 1\n" + b"f;" * 5000 + b"g 1\n", "limit of 4096 frames"),
        (b"a;b 1\n" * 20000 + b"f" * (3 << 20) + b" 1\n", "limit of 1 MiB"),
        (b"a;b 1\n" * 20000 + b"f" * 300000 + b" 1\n", "limit of 262144 bytes"),
        (b"a;b 9223372036854775807\na;c 1\n", "2^48 samples"),
        (PERF_HEADER + b"\tff f+0x1 (/bin/ls)\n" * 5000, "4096 frames"),
        (b"\xd9\xd9\xf7" + b"\x81" * 1000000, "not a whole saved profile"),
        (
            SAVED.replace(b"gstrings\x98", b"gstrings\x9b\xff\xff\xff\xff\xff\xff\xff")
            + b"\x9a\x08",
            "not a whole",
        ),
        (b"\xd9\xd9\xf7\x9a\x08\x00\x00\x00", "not a whole saved profile"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, cause):
    [line] = capped(write("input", content), status=3).errors.splitlines()
    assert cause in line


@pytest.mark.parametrize("length", [2**64, 2**64 - 1, 2**40, 10**40])
def test_a_huge_length_line_allocates_nothing(length):
    words = SAMPLE_LOG.read_bytes().split(b"\n", 1)[1]
    result = capped("-", SAMPLE_ELF, stdin=b"Perf buf length %d\n" % length + words)
    assert result.stacks == run(SAMPLE_LOG, SAMPLE_ELF).stacks and result.warnings


def test_a_sample_beyond_the_depth_limit_is_damage():
    samples = [[0x80000100] * 3] * 5 + [[0x80000100] * 5000] + [[0x80000100] * 3] * 5
    result = capped("-", SAMPLE_ELF, "--force", stdin=dump(samples))
    assert 9 <= result.stacks.total() <= 10
    assert f"{11 - result.stacks.total()} sample" in result.errors.splitlines()[-1]


def test_megabytes_of_noise_without_a_line_end_are_skipped():
    noise = random.Random(1).randbytes(1 << 20).replace(b"\n", b"").replace(b"\r", b"") * 40
    log = SAMPLE_LOG.read_bytes()
    result = capped("-", SAMPLE_ELF, stdin=log + noise + b"\n" + log)
    assert result.stacks == run(SAMPLE_LOG, SAMPLE_LOG, SAMPLE_ELF).stacks


def test_compact_sizes_are_not_trusted():
    log, elf = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
    records = compact.records_of(log.read_bytes())
    records[-1][1][13] += [[0, 2**32 - 1, *range(30)]] * 100
    records[1:1] = [
        [1, 2**40, b"x"],
        [2, 2**63, b"x"],
        [9, bytes(1 << 20)],
        cbor2.CBORTag(6, 1),
    ]
    result = capped("-", elf, "--force", stdin=compact.log_of(records))
    assert result.stacks == run(log, elf).stacks


@pytest.mark.parametrize(
    "pattern", ["(" * 100 + "a" + ")" * 100, "((a{999}){999}){999}", "a" * 5000]
)
def test_patterns_that_would_take_for_ever(pattern):
    assert "too long" in capped(SAMPLE_LOG, SAMPLE_ELF, "--focus", pattern, status=2).errors
