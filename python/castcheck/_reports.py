"""What a check found. Each shows itself as the terminal would."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field
from typing import Any

from ._names import Cell


class Text(str):
    """A string that a prompt or a notebook shows as it prints."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Finding:
    """The wrong answers of one kind and cause, in one cell or check, with the simplest of them."""

    cell: Cell | None  # None for a check of a block format, a device or a scalar helper
    check: str | None
    case_class: str | None
    fault: str
    count: int  # of wrong inputs
    cause: str | None  # its id; None if no cause explains the answers
    cause_text: str | None
    input: int | None  # this and the next two are codes
    expected: int | None
    got: int | None  # None if the call gave no answer
    function: str | None  # where a cell has several
    detail: str
    replay: str
    # As report.json shows it. For a wrong scale, the codes above are the largest magnitude and the
    # scales.
    block: dict[str, Any] | None = field(default=None, compare=False, repr=False)


class Report:
    """It is true only if it passed. `data` is the content of report.json."""

    def __init__(self, data: dict[str, Any], text: str) -> None:
        self.data = data
        self.verdict: str = data["verdict"]  # pass, fail or incomplete
        self.passed: bool = self.verdict == "pass"
        self.findings = [_finding(part) for whole in data.get("findings", [])
                         for part in whole.get("parts", [whole])]
        self.gaps: list[str] = [gap["text"] for gap in data["gaps"]]  # what a pass does not cover
        self._text = text.rstrip("\n")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        body, _, verdict = self._text.rpartition("\n")
        colour = {"pass": "#2da44e", "fail": "#e5534b"}.get(self.verdict, "#bf8700")
        return (f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">'
                f"<strong>{html.escape(verdict)}</strong>"
                f'<pre style="white-space: pre-wrap">{html.escape(body)}</pre></div>')


class Identity:
    """Which conventions a converter follows. It is true only if a cell fits every answer."""

    def __init__(self, data: dict[str, Any] | None, text: str) -> None:
        data = data or {}
        self.fits: bool = data.get("fits", False)
        # The cells that fit best, which its answers cannot tell apart; none if a call failed.
        self.cells = [Cell(*cell) for cell in data.get("nearest", [])]
        # Those under a platform's profile that give every answer.
        self.platforms = [Cell(*cell) for cell in data.get("platforms", [])]
        self.block: str | None = data.get("block")  # of a quantizer: the format that fits best
        self.conventions: dict[str, str] = dict(data.get("conventions", []))
        self._text = text.rstrip("\n")

    def __bool__(self) -> bool:
        return self.fits

    def __repr__(self) -> str:
        return self._text


def _finding(data: dict[str, Any]) -> Finding:
    cell, witness, cause = data.get("cell"), data.get("witness", data), data.get("cause", {})
    has_answer = data["fault"] not in ("crash", "hang", "bad-reply", "overrun")
    if "block" in data:
        witness = witness | _block_codes(data["fault"], data["block"])

    def code(key: str) -> int | None:
        return int(witness[key], 16) if key in witness else None

    return Finding(
        cell and Cell(cell["from"], cell["to"], cell["round"], cell["sat"] == "on",
                      cell["profile"]),
        data.get("check"), data.get("class"), data["fault"], data["count"],
        cause["id"] if cause.get("fits") else None, cause.get("text") or None,
        code("input"), code("expected"), code("got") if has_answer else None,
        witness.get("variant"), witness.get("detail", ""), data.get("replay", ""),
        data.get("block"))


def _block_codes(fault: str, block: dict[str, Any]) -> dict[str, str]:
    """A report shows each as its hex digits, and then its value in brackets."""
    def digits(text: str) -> str:
        # A scale of hif4 is shown as its three fields, the lowest first.
        return "".join([*reversed(re.findall(r", [uv] (\w+)", text)), text.split()[0]])

    lane = re.fullmatch(r"lane \d+: (?:element )?(.*): expected (.*), got (.*)",
                        block.get("element", ""))
    shown = [block.get(key) for key in ("largest", "expected_scale", "got_scale")]
    texts = lane.groups() if lane else shown if fault == "scale" else []
    return {key: digits(text) for key, text in zip(("input", "expected", "got"), texts) if text}
