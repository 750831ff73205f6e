"""Draws findings. Labels are users' text, so none is read as mathematics."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from ...models.experiments.results import spell
from ...models.studies.coding.findings import Finding

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#0072b2", "#d55e00")
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=_COLOURS, linestyle=["-", "-", "-", ":", ":"]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tellstream",
    "text.parse_math": False,
}
_WIDTH, _HEIGHT, _BAR_HEIGHT = 6.4, 3.6, 0.19
_LONGEST_LABEL = 28


def draw(findings: Sequence[Finding], kind: str, titled: bool = False) -> bytes:
    """One image of `kind` (png, svg or pdf), with a panel for each finding."""
    heights = [_height(finding) for finding in findings]
    image = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        # A browser draws an SVG's text with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((_WIDTH, sum(heights)), dpi=150, layout="constrained")
        panels = figure.subplots(len(findings), squeeze=False, height_ratios=heights)[:, 0]
        for axes, finding in zip(panels, findings, strict=True):
            _draw(axes, finding)
            if titled:
                axes.set_title(_label(finding.table.title, 80))
        figure.savefig(image, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return image.getvalue()


def _height(finding: Finding) -> float:
    series = len(finding.table.columns[finding.plotted])
    return 0.9 + _BAR_HEIGHT * len(finding.table.rows) * series if finding.plot == "bars" else _HEIGHT


def _draw(axes: Axes, finding: Finding) -> None:
    table = finding.table
    points = [row[0] for row in table.rows]
    labels = [_label(spell(point, table.decimals)) for point in points]
    names = [_label(name) for name in table.columns[finding.plotted]]
    values = np.array([row[finding.plotted] for row in table.rows], dtype=float)
    match finding.plot:
        case "lines":
            lines = axes.plot(np.array(points, dtype=float), values, marker=".")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.set_xlabel(_label(table.columns[0]))
            axes.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5))
        case "bars":
            thickness = 0.8 / len(names)
            offsets = (np.arange(len(names)) - (len(names) - 1) / 2) * thickness
            places = np.arange(len(points))
            bars = [axes.barh(places + offset, row, thickness) for offset, row in zip(offsets, values.T, strict=True)]
            axes.set_yticks(places, labels)
            axes.set_ylim(len(points) - 0.4, -0.6)
            if len(names) > 1:
                axes.legend(bars, names, loc="center left", bbox_to_anchor=(1, 0.5))
            else:
                axes.set_xlabel(names[0])
        case "histogram":
            axes.bar(labels, values[:, 0], 0.9)
            axes.tick_params(axis="x", labelrotation=60)
            axes.set(xlabel=_label(table.columns[0]), ylabel=names[0])
        case "grid":
            axes.pcolormesh(values, cmap="Blues", vmin=0)
            axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=45 if max(map(len, names)) > 6 else 0)
            axes.set_yticks(np.arange(len(labels)) + 0.5, labels)
            axes.set(xlabel="computer", ylabel="human", ylim=(len(labels), 0))
            for (row, column), count in np.ndenumerate(values):
                if count:
                    colour = "white" if count > values.max() / 2 else "black"
                    axes.text(column + 0.5, row + 0.5, f"{count:.0f}", ha="center", va="center", color=colour)


def _label(text: str, longest: int = _LONGEST_LABEL) -> str:
    shown = "".join(character if character.isprintable() else " " for character in text)
    return shown if len(shown) <= longest else f"{shown[: longest - 1]}\u2026"
