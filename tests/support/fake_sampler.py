"""A board behind a pty that answers as our sampler's console does, and replays a recording."""

import time

from support.fake_shell import Terminal


class SamplerConsole(Terminal):
    """`garble` turns each text that the sampler prints into what comes out of the UART. With
    `bytes_a_second`, the recording takes its time. `is_booting` prints it without a command."""

    def __init__(self, recording, garble=str, bytes_a_second=None, is_booting=False):
        self.recording, self.garble, self.bytes_a_second = recording, garble, bytes_a_second
        self.typed, self.commands, self.is_booting = "", [], is_booting

    def say(self, text):
        self.put(self.garble(text).encode())

    def stream(self):
        self.say("scfw: recording\n")
        data = self.garble(self.recording).encode()
        step = self.bytes_a_second // 50 if self.bytes_a_second else len(data)
        for start in range(0, len(data), step):
            self.put(data[start : start + step])
            if self.is_on:
                time.sleep(0.02)
        is_until_stopped = self.commands and self.commands[-1].startswith("scfw stream 0 ")
        if not is_until_stopped:
            self.say("scfw: done\n")

    def serve(self, data):
        if self.is_booting:
            self.is_booting = False
            time.sleep(0.3)
            self.stream()
        *lines, self.typed = (self.typed + data.decode().replace("\n", "")).split("\r")
        for line in filter(None, lines):
            self.commands.append(line)
            self.execute(line)

    def execute(self, line):
        if line.startswith("scfw stream"):
            self.stream()
        elif line == "scfw stop":
            self.say("scfw: done\n")
        elif line.startswith("scfw"):
            self.say("scfw: ready\n")


class StallingConsole(SamplerConsole):
    """Streams the first half of the recording, and the rest after `seconds` or at `scfw stop`.
    Meanwhile it prints `chatter` again and again, and answers only if it `is_alive`."""

    def __init__(self, recording, seconds=3600, is_alive=True, chatter=""):
        super().__init__(recording)
        lines = recording.splitlines(True)
        self.first, self.rest = "".join(lines[: len(lines) // 2]), "".join(lines[len(lines) // 2 :])
        self.seconds, self.is_alive, self.chatter, self.ends_at = seconds, is_alive, chatter, None

    def stream(self):
        self.say("scfw: recording\n" + self.first)
        self.ends_at = time.monotonic() + self.seconds

    def end(self):
        self.ends_at = None
        self.say(self.rest + "scfw: done\n")

    def serve(self, data):
        super().serve(data)
        if self.ends_at:
            self.say(self.chatter)
            if time.monotonic() > self.ends_at:
                self.end()

    def execute(self, line):
        if not self.ends_at:
            super().execute(line)
        elif self.is_alive and line == "scfw stop":
            self.end()
        elif self.is_alive and line == "scfw status":
            self.say("scfw: busy\n")


class BufferingConsole(SamplerConsole):
    """Answers each `scfw dump` with the next of `printings`, and nothing else."""

    def __init__(self, printings):
        super().__init__("")
        self.printings = list(printings)

    def execute(self, line):
        if line.startswith("scfw record"):
            self.say("scfw: recording\nscfw: done\n")
        elif line == "scfw dump":
            self.say(self.printings.pop(0))
        else:
            super().execute(line)
