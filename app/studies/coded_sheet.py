"""A sheet of messages, some of which people have coded."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...models.experiments.results import ResultTable
from ...models.studies.coding.messages import Messages
from ...streams.tables import TableError
from .sheet import Sheet, categories, is_error, is_totals_word, number, value_key

_FILTER = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MAX_TREATMENTS = 100
_PLACES_SHOWN = 6

CODED, UNCODED, UNCLASSIFIED, NO_TEXT, FILTERED_OUT, TOTALS = FATES = (
    "coded",
    "not coded yet",
    "coded as unclassified",
    "without a text",
    "filtered out",
    "totals",
)


@dataclass(frozen=True)
class Layout:
    """The names of the columns, and which rows count."""

    text: str
    label: str
    unclassified: Sequence[str] = ()
    where: Sequence[str] = ()
    balance: str | None = None
    group: str | None = None
    treatment: str | None = None
    second_coder: str | None = None


class CodedSheet:
    def __init__(self, path: Path, layout: Layout, encoding: str, *, needs_labels: bool = True) -> None:
        self.layout = layout
        self.sheet = sheet = Sheet(path, [layout.text, layout.label], encoding)
        self.texts = sheet.column(layout.text)
        labelled = needs_labels or sheet.find(layout.label) is not None
        self.labels = categories(sheet.column(layout.label)) if labelled else [""] * len(self.texts)
        self._unclassified = {value_key(code.strip()) for codes in layout.unclassified for code in codes.split(",")}
        filters = [_filter(sheet, condition) for condition in layout.where]
        self.fates = [
            self._fate(text, label) if all(passes(cells) for passes in filters) else FILTERED_OUT
            for cells, text, label in zip(sheet.rows, self.texts, self.labels, strict=True)
        ]
        for row in self._totals():
            self.fates[row] = TOTALS
        self.coded = [row for row, fate in enumerate(self.fates) if fate == CODED]

    def _fate(self, text: str, label: str) -> str:
        if not text or text == "NA" or is_error(text):
            return NO_TEXT
        if not label:
            return UNCODED
        return UNCLASSIFIED if value_key(label) in self._unclassified else CODED

    def _totals(self) -> list[int]:
        """Rows headed by a word such as Total: at the foot of the sheet, or with a code that no other row has.

        "Average" can be a message too, so one with a usual code counts only if the word is a plain "Total".
        """
        rows = self.sheet.rows
        heads = {row: head for row, cells in enumerate(rows) if is_totals_word(head := next(filter(None, cells)))}
        usual = {label for row, label in enumerate(self.labels) if row not in heads}
        last_other = max((row for row in range(len(rows)) if row not in heads), default=-1)
        return [
            row
            for row, head in heads.items()
            if (self.labels[row] and self.labels[row] not in usual) or (row > last_other and "total" in head.lower())
        ]

    def remarks(self) -> list[str]:
        """Names the rows that were not taken as they stand."""
        sheet, remarks = self.sheet, []
        names = filter(None, (self.layout.text, self.layout.label, self.layout.second_coder))
        for name in (name for name in names if sheet.find(name) is not None):
            if errors := {
                line: cell for line, cell in zip(sheet.lines, sheet.column(name), strict=True) if is_error(cell)
            }:
                shown = ", ".join(f"{cell} on line {line}" for line, cell in list(errors.items())[:_PLACES_SHOWN])
                remarks.append(f"Spreadsheet errors in {name!r} count as blank ({len(errors)}): {shown}.")
        if totals := [row for row, fate in enumerate(self.fates) if fate == TOTALS]:
            heads = (f"{next(filter(None, sheet.rows[row]))!r} on line {sheet.lines[row]}" for row in totals)
            remarks.append(f"Rows of totals are no messages: {', '.join(islice(heads, _PLACES_SHOWN))}.")
        return remarks

    def messages(self) -> Messages:
        layout = self.layout
        balance, groups, treatments = map(self._categories, (layout.balance, layout.group, layout.treatment))
        if treatments and len(set(treatments)) > _MAX_TREATMENTS:
            raise TableError(f"{layout.treatment!r} has {len(set(treatments))} values; the limit is {_MAX_TREATMENTS}")
        second = self._second_labels(layout.second_coder) if layout.second_coder else None
        try:
            return Messages(self._coded(self.texts), self._coded(self.labels), balance, groups, treatments, second)
        except ValueError as error:
            fates = ", ".join(f"{count} {fate}" for fate, count in Counter(self.fates).items()) or "none"
            raise TableError(f"{self.sheet.path}: {layout.label!r}: {error} (rows: {fates})") from None

    def summary(self) -> ResultTable:
        fates, codes = Counter(self.fates), Counter(self._coded(self.labels))
        rows = [[fate, fates[fate]] for fate in FATES if fates[fate]]
        note = "Codes: " + ", ".join(f"{code} ({count})" for code, count in codes.most_common()) + "."
        numbers = {code: number(code) for code in codes}
        odd = [code for code, value in numbers.items() if value is None or value < 0]
        if 0 < 5 * sum(codes[code] for code in odd) < codes.total():
            note += f" If these are not levels, leave them out with --unclassified={','.join(odd)}"
        return ResultTable("Rows", ["rows", "count"], rows, note)

    def _coded(self, column: Sequence[str]) -> list[str]:
        return [column[row] for row in self.coded]

    def _categories(self, name: str | None) -> list[str] | None:
        return self._coded(categories(self.sheet.column(name))) if name else None

    def _second_labels(self, name: str) -> list[str]:
        """Spelled as the first coder spells them."""
        labels = self._coded(categories([*self.labels, *self.sheet.column(name)])[len(self.labels) :])
        return ["" if value_key(label) in self._unclassified else label for label in labels]


def _filter(sheet: Sheet, condition: str) -> Callable[[list[str]], bool]:
    match = _FILTER.fullmatch(condition)
    if not match:
        raise TableError(f"--where takes a condition such as game=A,B or round>=2; got {condition!r}")
    place, sign, wanted = sheet.index(match[1].strip()), match[2], match[3].strip()
    if sign in _ORDERS:
        limit = number(wanted)
        if limit is None:
            raise TableError(f"--where {condition!r} compares with {wanted!r}, which is not a number")
        return lambda cells: (value := number(cells[place])) is not None and _ORDERS[sign](value, limit)
    listed = {value_key(value.strip()) for value in wanted.split(",")}
    return lambda cells: (value_key(cells[place]) in listed) != (sign == "!=")
