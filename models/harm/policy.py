"""A community's own rules: thresholds, words to flag and words to allow."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..base.model import Model, ModelError
from ..base.text.word_kernel import NO_TABLE, hash_table
from .kernel import FAINTEST, KINDS
from .policy_kernel import ALLOWED, LISTED, MAX_PHRASE_LETTERS
from .speller import Speller, key

POLICY_PART = "policy/rules.json"
OFF = 2.0
"""The threshold of a kind that is never flagged."""
MAX_POLICY_BYTES = 1 << 20
_FORMAT = 1


class Policy(msgspec.Struct):
    """As it is stored in a model: in order, so that a file's comments and layout change no version."""

    format: int = _FORMAT
    thresholds: dict[str, float] = {}
    flag: list[str] = []
    allow: list[str] = []

    @classmethod
    def of(cls, model: Model) -> "Policy":
        try:
            policy = msgspec.json.decode(model.parts.get(POLICY_PART, b"{}"), type=cls)
        except msgspec.DecodeError as error:
            raise ModelError(f"the model's part {POLICY_PART} is damaged: {error}") from None
        if policy.format != _FORMAT:
            raise ModelError(f"the model's part {POLICY_PART} has format {policy.format}; this release reads {_FORMAT}")
        return policy

    def phrases(self, speller: Speller) -> np.ndarray:
        """The table for `apply_phrases`."""
        entries = [(entry, LISTED) for entry in self.flag] + [(entry, ALLOWED) for entry in self.allow]
        rules = {each: rule for entry, rule in entries for each in _keys(speller.plain(entry)) if each}
        return hash_table(rules) if rules else NO_TABLE


def with_policy(model: Model, path: str | Path) -> Model:
    """The model under the policy in a TOML file. Raises ValueError, naming the line, if the policy is bad."""
    from .parts import load

    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_POLICY_BYTES + 1)
        if len(data) > MAX_POLICY_BYTES:
            raise ValueError(f"a policy may have at most {MAX_POLICY_BYTES:,} bytes")
        policy = _Reader(data.decode("utf-8-sig"), Speller(model.derived(load).alphabet)).policy()
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path}: line {error.object.count(10, 0, error.start) + 1}: save the policy as UTF-8"
        ) from None
    except (OSError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
    return model.with_parts({POLICY_PART: msgspec.json.encode(policy, order="sorted")})


def _keys(words: list[str]) -> Iterator[int]:
    """A phrase is found with its spaces or without, and however it is stretched."""
    for separator in (" ", ""):
        for squeezed in (False, True):
            yield key(separator.join(filter(None, words)), squeezed)


class _Reader:
    def __init__(self, source: str, speller: Speller) -> None:
        self._source, self._speller = source, speller

    def policy(self) -> Policy:
        try:
            document = tomllib.loads(self._source)
        except tomllib.TOMLDecodeError as error:
            last_line = f"line {len(self._source.splitlines())}, the last"
            raise ValueError(f"this is not TOML: {str(error).replace('end of document', last_line)}") from None
        self._check_names(document, ("thresholds", "words"))
        thresholds, words = (
            self._section(document, "thresholds", (*KINDS, "spam")),
            self._section(document, "words", ("flag", "allow")),
        )
        flag, allow = self._entries(words, "flag"), self._entries(words, "allow")
        if both := sorted(flag.keys() & allow.keys()):
            raise self._error(allow[both[0]], f"{allow[both[0]]!r} is both flagged and allowed", after="allow")
        return Policy(
            _FORMAT,
            {kind: self._threshold(kind, value) for kind, value in thresholds.items()},
            *(sorted(entry.lower() for entry in entries.values()) for entries in (flag, allow)),
        )

    def _section(self, document: dict[str, Any], name: str, names: Collection[str]) -> dict[str, Any]:
        if not isinstance(section := document.get(name, {}), dict):
            raise self._error(name, f"write [{name}] on a line of its own, with its settings below it")
        self._check_names(section, names, after=name)
        return section

    def _check_names(self, table: dict[str, Any], names: Collection[str], after: str = "") -> None:
        for name in (name for name in table if name not in names):
            close = difflib.get_close_matches(name.lower(), names, n=1)
            choices = ", ".join(names if after else (f"[{each}]" for each in names))
            advice = f"did you mean {close[0]}?" if close else f"the choices here are {choices}"
            raise self._error(name, f"{name!r} is not known; {advice}", after)

    def _threshold(self, kind: str, value: Any) -> float:
        if value is False or (isinstance(value, str) and value.lower() == "off"):
            return OFF
        if kind == "spam":
            raise self._error(kind, 'spam has no probability; leave it out, or set it to "off"', "thresholds")
        if isinstance(value, bool) or not isinstance(value, int | float) or not FAINTEST <= value <= 1:
            raise self._error(kind, f'{kind} must be from {FAINTEST} to 1, or "off"; got {value!r}', "thresholds")
        return float(value)

    def _entries(self, words: dict[str, Any], name: str) -> dict[str, str]:
        """By their plain spelling."""
        entries = words.get(name, [])
        if not (isinstance(entries, list) and all(isinstance(entry, str) for entry in entries)):
            raise self._error(name, f'{name} must be a list of quoted words, such as ["one", "two more"]', "words")
        plain = {"".join(self._speller.plain(entry)): entry.strip() for entry in entries}
        for spelling, entry in plain.items():
            if entry.startswith("*") or entry.endswith("*"):
                raise self._error(entry, f"{entry!r} has a wildcard; list each form of the word instead", name)
            if not 0 < len(spelling) <= MAX_PHRASE_LETTERS:
                raise self._error(entry or '""', f"{entry!r} must have from 1 to {MAX_PHRASE_LETTERS} letters", name)
        return plain

    def _error(self, culprit: str, message: str, after: str = "") -> ValueError:
        """TOML keeps no places, so the line is found by looking for the culprit below the name `after`."""
        lines = [re.sub(r"(^|\s)#[^\"']*$|^\s*#.*", "", line) for line in self._source.split("\n")]
        start = (
            next((at for at, line in enumerate(lines) if re.search(rf"\b{after}[\"']?\s*[\]=.]", line)), 0)
            if after
            else 0
        )
        pattern = re.compile(rf"(?<!\w){re.escape(culprit)}(?!\w)")
        number = next((at for at in range(start, len(lines)) if pattern.search(lines[at])), start)
        return ValueError(f"line {number + 1}: {message}")
