#!/usr/bin/python3
"""Prints how long Chromium takes to open and paint a profile of 50,000 distinct stacks."""

import random
import tempfile
import time
from pathlib import Path

from support import browser
from support.program import run

if __name__ == "__main__":
    chance, stacks = random.Random(1), set()
    while len(stacks) < 50_000:
        levels = range(chance.randint(3, 16))
        stacks.add(";".join(f"function_{at}_{chance.randrange(2 + at * at)}" for at in levels))
    folded = "".join(f"{stack} {chance.randint(1, 40)}\n" for stack in sorted(stacks)).encode()
    with tempfile.TemporaryDirectory() as folder, browser.start(folder) as chromium:
        for name in ("profile.svg", "profile.html"):
            run("-", "-o", Path(folder, name), stdin=folded)
            start = time.monotonic()
            chromium.get(Path(folder, name).as_uri())
            chromium.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
            print(f"{name}: {time.monotonic() - start:.1f} s")
