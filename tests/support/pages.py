"""Takes the examples out of the manual's pages."""

import os
import re
import subprocess
import textwrap

from .program import BUILD, ROOT

FENCED_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"/\* (\w+\.\w+)\b")


def examples(page, language):
    """The text of each block with that tag, or with none for "". `page` counts from the root."""
    blocks = FENCED_BLOCK.findall((ROOT / page).read_text())
    return [textwrap.dedent(text) for _indent, tag, text in blocks if tag == language]


def section(page, heading):
    """The blocks under that second-level heading, each as its tag and its text."""
    text = (ROOT / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [(tag, textwrap.dedent(block)) for _indent, tag, block in FENCED_BLOCK.findall(text)]


def save_files(blocks, folder):
    """Saves each block that starts with a comment such as /* main.c */ under that name."""
    for _tag, text in blocks:
        name = FILE_NAME.match(text)
        if name:
            (folder / name[1]).write_text(text)


def script_of(blocks):
    return "".join(text for tag, text in blocks if tag == "sh")


def run_script(script, folder):
    """Runs it with the program on the path, and requires each command to succeed."""
    environment = {**os.environ, "PATH": f"{BUILD.resolve()}:{os.environ['PATH']}"}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    done = subprocess.run(["bash", "-ec", script], stdin=subprocess.DEVNULL, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done
