"""Takes the examples out of the manual's pages."""

import re
import textwrap

from .program import ROOT

FENCED_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def examples(page, language):
    """The text of each block with that tag, or with none for "". `page` counts from the root."""
    blocks = FENCED_BLOCK.findall((ROOT / page).read_text())
    return [textwrap.dedent(text) for _indent, tag, text in blocks if tag == language]
