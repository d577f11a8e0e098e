"""Reads the fenced blocks and the links of the manual."""

import re
from typing import NamedTuple

from program_case import SOURCE

FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str
    lead: str  # The prose since the block before.


def blocks(page):
    parts = FENCE.split((SOURCE / page).read_text())
    return [Block(*block) for block in zip(parts[1::3], parts[2::3], parts[::3])]


def commands(block):
    """Each command of a `sh` or `console` block, with the lines of output that are shown for it."""
    found = []
    for line in block.text.replace("\\\n", "").splitlines():
        if block.language == "sh" or line.startswith("$ "):
            found.append((line.removeprefix("$ "), []))
        else:
            found[-1][1].append(line)
    return found


def prose(path):
    return FENCE.sub("", path.read_text())


def links(path):
    """The relative ones, each as a path and an anchor."""
    return [(path.parent / file if file else path, anchor) for file, anchor
            in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path))]


def anchors(path):
    """As GitHub makes them from the headings."""
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)$", prose(path), re.MULTILINE)]
