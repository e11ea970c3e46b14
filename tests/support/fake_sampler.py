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
        self.say("scfw: done\n")

    def serve(self, data):
        if self.is_booting:
            self.is_booting = False
            time.sleep(0.3)
            self.stream()
        *lines, self.typed = (self.typed + data.decode().replace("\n", "")).split("\r")
        for line in filter(None, lines):
            self.commands.append(line)
            if line.startswith("scfw stream"):
                self.stream()
            elif line == "scfw stop":
                self.say("scfw: done\n")
            elif line.startswith("scfw"):
                self.say("scfw: ready\n")
