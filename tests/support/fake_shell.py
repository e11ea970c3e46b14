"""A board behind a pty that answers as Zephyr's shell and perf do, with faults on request."""

import os
import pty
import select
import threading
import time
import tty

PROMPT = "\x1b[1;32muart:~$ \x1b[m"
ERASE = "\x1b[8D\x1b[J"


class Terminal:
    """Runs `serve` on the board's side of a pty, for the length of a `with` block."""

    def __enter__(self):
        self.master, self.slave = pty.openpty()
        tty.setraw(self.slave)
        os.set_blocking(self.master, False)
        self.port, self.received, self.is_on = os.ttyname(self.slave), b"", True
        self.thread = threading.Thread(target=self.run)
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.is_on = False
        self.thread.join()
        os.close(self.slave)

    def run(self):
        while self.is_on:
            ready = select.select([self.master], [], [], 0.01)[0]
            data = os.read(self.master, 256) if ready else b""
            self.received += data
            self.serve(data)
        os.close(self.master)

    def put(self, data):
        while data and self.is_on:
            if select.select([], [self.master], [], 0.01)[1]:
                data = data[os.write(self.master, data) :]

    def serve(self, data):
        pass


class Babbler(Terminal):
    def __init__(self, text):
        self.text = text

    def serve(self, data):
        self.put(self.text)


class PerfShell(Terminal):
    """Each recording yields the next of `dumps`: what the board prints after `perf printbuf`."""

    def __init__(
        self, dumps, prompt=PROMPT, left=b"", is_old=False, ending="Perf done!", fault=None
    ):
        self.dumps, self.prompt, self.buffer = list(dumps), prompt, left
        self.is_old, self.ending, self.fault = is_old, ending, fault or (lambda shell, line: False)
        self.typed, self.commands, self.ends_at = "", [], None

    def say(self, text):
        self.put(f"{text}\r\n".encode())

    def reboot(self):
        self.buffer, self.ends_at = b"", None
        self.say("\r\n*** Booting Zephyr OS build 4.3.0 ***")

    def serve(self, data):
        for char in data.decode():
            if char == "\r":
                line, self.typed = self.typed, ""
                self.say("")
                self.commands.append(line)
                if not self.fault(self, line):
                    self.execute(line.split())
                self.put(self.prompt.encode())
            elif char != "\n":
                self.typed += char
                self.put(char.encode())
        if self.ends_at and time.monotonic() > self.ends_at:
            self.ends_at, self.buffer = None, self.dumps.pop(0)
            self.put(f"{ERASE}{self.ending}\r\n{self.prompt}".encode())

    def execute(self, words):
        if words[0] != "perf":
            self.say(f"\x1b[1;31m{words[0]}: command not found\x1b[m")
        elif words[1] == "info" and self.is_old:
            self.say("perf - Lightweight profiler\r\nSubcommands:")
        elif self.ends_at:
            self.say("Perf is running")
        elif words[1] == "info":
            self.say(f"Perf buf: {len(self.buffer) // 18}/2048 ")
        elif words[1] == "printbuf":
            self.put(self.buffer or b"Perf buf length 0\r\n")
            self.buffer = b""
        elif len(words) != 4:
            self.say("record: wrong parameter count")
        elif self.buffer:
            self.say("Perf buffer is full")
        else:
            self.ends_at = time.monotonic() + int(words[2]) / 1000
            self.say("Enabled perf")
