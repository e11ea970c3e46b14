"""Runs the yardstick (tests/firmware/yardstick.h), and sets its profile beside its own truth."""

import json
import re
import shlex
import struct
import subprocess
from dataclasses import dataclass
from itertools import dropwhile
from statistics import fmean

from . import firmware, workloads
from .oracle import traced_addresses, true_samples
from .program import run

BOARD = firmware.BOARDS["m3"]

# Each activity's function, in the order of yardstick.c.
FUNCTIONS = {
    "control": "control_loop",
    "callback": "timer_callback",
    "work": "work_item",
    "cooperative": "cooperative_work",
    "masked": "masked_section",
    "logging": "log_formatting",
    "hog": "hog_work",
}
SNAPSHOT = struct.Struct(f"<{6 + 2 * len(FUNCTIONS)}I")
SHARE_AND_MARGIN = re.compile(r"([\d.]+)% +([\d.]+) ")
LOG_LINE = re.compile(rb"motor: speed and current are normal\r?\n")
CLOCK_RANGE = 1 << 32
FOREVER_MS = (1 << 32) - 1
# After so many control periods the pattern repeats: the least common multiple of yardstick.h's.
PATTERN_PERIODS = 2100

# "on" runs from boot, "late" from the recording's start, and "part" for its middle 40%.
HOGS = ("off", "on", "late", "part")
UARTS = ("polled", "interrupt")


@dataclass(frozen=True)
class Scenario:
    hog: str = "off"
    uart: str = "polled"
    seconds: float = 10
    period_ms: int = 1  # of the firmware's control loop
    console_is_lowest: bool = False
    record_arguments: tuple = ()
    is_typed: bool = False  # the firmware types the commands, and `record` is not used
    is_open_ended: bool = False  # a typed recording is ended by `scfw stop`

    @property
    def milliseconds(self):
        return round(self.seconds * 1000)

    def settings(self, pretended_ms):
        """The bytes of a yardstick_settings."""
        part = (self.milliseconds * 3 // 10, self.milliseconds * 7 // 10)
        hog_span = {"off": (0, 0), "on": (0, 0), "late": (0, FOREVER_MS), "part": part}[self.hog]
        has_interrupt = self.uart == "interrupt"
        words = (pretended_ms, self.hog == "on", *hog_span, has_interrupt, self.console_is_lowest)
        stop_ms = self.milliseconds if self.is_open_ended else 0
        command = f"scfw stream {self.milliseconds - stop_ms} 100\n"
        if pretended_ms or not self.is_typed:
            command = ""
        return struct.pack(f"<{len(words) + 1}I32s", *words, stop_ms, command.encode())


@dataclass
class Snapshot:
    """The firmware's counts at one moment. Times are in ticks of its clock."""

    time: int
    clock_hz: int
    is_recording: int
    missed_periods: int
    longest_gap: int
    longest_log_call: int
    runs: tuple
    run_ticks: tuple

    @classmethod
    def of(cls, words):
        count = len(FUNCTIONS)
        return cls(*words[:6], runs=words[6:-count], run_ticks=words[-count:])


@dataclass
class Truth:
    """Shares cover the time in which the sampler ran. The rest covers the whole run, since the
    profiler also works before its first sample and after its last."""

    seconds: float
    shares: dict  # percent, by activity
    periods: int
    missed_periods: int
    longest_gap_us: float
    longest_log_call_us: float


def read_truth(path):
    data = path.read_bytes()
    whole = data[: len(data) - len(data) % SNAPSHOT.size]
    snapshots = [Snapshot.of(words) for words in SNAPSHOT.iter_unpack(whole)]
    recorded = [snapshot for snapshot in snapshots if snapshot.is_recording]
    assert recorded, f"{path}: the sampler never ran"
    first, last, final = recorded[0], recorded[-1], snapshots[-1]
    ticks = (last.time - first.time) % CLOCK_RANGE
    shares = {
        name: 100 * (last.runs[i] - first.runs[i]) * last.run_ticks[i] / ticks
        for i, name in enumerate(FUNCTIONS)
    }
    return Truth(
        seconds=ticks / final.clock_hz,
        shares=shares,
        periods=final.runs[0] + final.missed_periods,
        missed_periods=final.missed_periods,
        longest_gap_us=1e6 * final.longest_gap / final.clock_hz,
        longest_log_call_us=1e6 * final.longest_log_call / final.clock_hz,
    )


@dataclass
class Share:
    """In percent. `margin` is the one that `top` states, or None if it lists no such function."""

    true: float
    shown: float
    margin: float | None

    @property
    def is_within_margin(self):
        if self.margin is None:
            return self.true == 0
        return abs(self.shown - self.true) <= self.margin


def read_shares(log, elf, truth):
    """Takes each function's total share, and the margin after it, from the table of `top`."""
    lines = run("top", "--limit=1000", log, elf).text.splitlines()
    shares = {}
    for name, function in FUNCTIONS.items():
        row = next((line for line in lines if line.endswith(f" {function}")), None)
        if row is None:
            shares[name] = Share(true=truth.shares[name], shown=0, margin=None)
            continue
        _self, (total, margin) = SHARE_AND_MARGIN.findall(row)
        shares[name] = Share(true=truth.shares[name], shown=float(total), margin=float(margin))
    return shares


def weights(log, elf):
    """The periods that each sample stands for, in the order of time."""
    script = run("--format=script", log, elf).text
    return [int(weight or 1) for weight in re.findall(r" ns=\d+(?: periods=(\d+))?", script)]


@dataclass
class Result:
    undisturbed: Truth  # of a run without a recording
    recorded: Truth
    shares: dict  # a Share by activity
    samples: int
    lost_samples: int
    wire_bytes: float  # a sample, with prompts and the console's answers
    warnings: list
    health: dict  # of the JSON report

    @property
    def gap_growth_us(self):
        return self.recorded.longest_gap_us - self.undisturbed.longest_gap_us

    @property
    def cpu_taken(self):
        """The work that the application did not get done, in percent of the CPU. Without the hog
        it is only that of missed periods, since idle time makes up for the rest."""
        return sum(self.undisturbed.shares.values()) - sum(self.recorded.shares.values())


class RecordingFailed(Exception):
    """`record` gave no profile; the text is its last message."""


def build(folder, flags="-O2"):
    sources = sorted(workloads.FOLDER.glob("yardstick*.c"))
    return firmware.build(BOARD, sources, folder, flags)


def prepare(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.bin").write_bytes(settings)
    return folder


def run_undisturbed(qemu, scenario, folder):
    milliseconds = scenario.milliseconds
    if scenario.hog != "part":
        milliseconds = min(milliseconds, PATTERN_PERIODS * scenario.period_ms)
    prepare(folder, scenario.settings(pretended_ms=milliseconds))
    firmware.call(*qemu, cwd=folder, stdin=subprocess.DEVNULL, timeout=120)
    return read_truth(folder / "truth.bin")


def record(qemu, elf, scenario, folder):
    """Leaves uart.log and truth.bin in the folder."""
    prepare(folder, scenario.settings(pretended_ms=0))
    log = folder / "uart.log"
    log.unlink(missing_ok=True)
    if scenario.is_typed:
        log.write_text(firmware.call(*qemu, cwd=folder, stdin=subprocess.DEVNULL, timeout=120))
        return run("--format=json", log, elf)
    options = ["--duration", f"{scenario.milliseconds}ms", *scenario.record_arguments]
    options += ["--exec", f"exec {shlex.join(qemu)}", "--save", log, "--format=json"]
    done = run("record", *options, elf, status=None, cwd=folder)
    if done.status:
        messages = [line for line in done.errors.splitlines() if not line.startswith("qemu")]
        errors = [line for line in messages if "error:" in line]
        raise RecordingFailed((errors or messages)[-1])
    return done


def measure(elf, scenario, folder, qemu=None):
    """`qemu` is the command that boots `elf`, if that is not the firmware of `build`."""
    qemu = qemu or firmware.qemu_command(BOARD, elf)
    done = record(qemu, elf, scenario, folder)
    health = json.loads(done.text)["health"]
    truth = read_truth(folder / "truth.bin")
    log = folder / "uart.log"
    wire_bytes = len(LOG_LINE.sub(b"", log.read_bytes()))
    return Result(
        undisturbed=run_undisturbed(qemu, scenario, folder / "undisturbed"),
        recorded=truth,
        shares=read_shares(log, elf, truth),
        samples=health["samples"],
        lost_samples=health["lost_samples"],
        wire_bytes=wire_bytes / max(health["samples"], 1),
        warnings=done.warnings,
        health=health,
    )


@dataclass
class SampleCost:
    """In instructions."""

    worst_in_interrupt: int
    mean_in_interrupt: float
    mean_in_printing: float  # all that is left for later, with a UART that takes no time


def sample_cost(folder, stack_bytes, samples_per_switch):
    """Traces every instruction of a recording. The threads' stacks allow 1,700 bytes."""
    flags = f"-O2 -DCONSOLE -DSTACK_BYTES={stack_bytes} -DSAMPLES_PER_SLICE={samples_per_switch}"
    flags += " -DSAMPLES=50 -DRATE_HZ=1000 -DBUFFER_WORDS=20000 -DSETTINGS=.skips_checksum=true"
    elf = workloads.build(BOARD, "deep", folder, flags)
    samples, code = true_samples(BOARD, elf)
    costs = [sample.cost for sample in samples if sample.cost and not sample.in_interrupt]
    start = min(at for at in code if code[at].function == "scfw_dump_recording")
    printing = dropwhile(lambda address: address != start, traced_addresses(BOARD, elf))
    return SampleCost(max(costs), fmean(costs), sum(1 for _ in printing) / len(samples))


COLUMNS = [
    "Set-up",
    *FUNCTIONS,
    "Periods missed",
    "Longest gap (without), us",
    "CPU taken",
    "Wire bytes a sample",
    "Samples (lost)",
]


def table_row(cells):
    return "| " + " | ".join(cells) + " |"


def table_header(columns):
    return table_row(columns) + "\n" + "|---" * len(columns) + "|"


def share_cell(share):
    """The share shown and its margin, then the truth; in bold if they disagree."""
    margin = "" if share.margin is None else f"±{share.margin:.1f}"
    text = f"{share.shown:.1f}{margin} ({share.true:.1f})"
    return text if share.is_within_margin else f"**{text}**"


def result_row(label, result):
    recorded = result.recorded
    cells = [
        label,
        *(share_cell(share) for share in result.shares.values()),
        f"{recorded.missed_periods} of {recorded.periods}",
        f"{recorded.longest_gap_us:.0f} ({result.undisturbed.longest_gap_us:.0f})",
        f"{result.cpu_taken:.1f}%",
        f"{result.wire_bytes:.1f}",
        f"{result.samples} ({result.lost_samples})",
    ]
    return table_row(cells)
