"""A trained coder."""

from collections import Counter
from collections.abc import Mapping
from typing import Self

import msgspec
import numpy as np

from ...base.model import ModelError, pack_arrays
from .blend import Blend, opinions, pool
from .features import Reader
from .stored import read_arrays, read_description
from .tokens import Stems
from .trees import Trees

FORMAT = 1
_DESCRIPTION = "coder.json"
_FOREST = "forest.npz"
_BLEND = "blend.npz"


class Description(msgspec.Struct):
    codes: list[str]
    language: str
    stop_words: list[str]
    counted: list[str]
    """The forest's tokens."""
    weighted: list[str] | None
    """The linear models' features. The paper's method has none."""
    format: int = FORMAT


class Coder:
    """The paper's forest, or the default's blend of a forest and linear models."""

    def __init__(self, about: Description, trees: Trees, blend: Blend | None) -> None:
        self.codes = about.codes
        self._about, self._trees, self._blend = about, trees, blend
        self._stems, self._read = Stems(about.language, about.stop_words), Reader(about.language, about.stop_words)
        self._counted = {name: column for column, name in enumerate(about.counted)}
        self._weighted = {name: row for row, name in enumerate(about.weighted or ())}

    def code(self, text: str) -> str:
        return self.codes[int(self.probabilities(text).argmax())]

    def probabilities(self, text: str) -> np.ndarray:
        """One for each of `codes`."""
        if self._blend is None:
            return self._votes(Counter(self._stems(text)))[0]
        reading, blend = self._read(text), self._blend
        rows, values = _known(reading.weighted, self._weighted)
        margins = (values[:, None] * blend.weights.take(rows, axis=0)).sum(axis=0) + blend.intercepts
        return pool(opinions(margins[None], self._votes(reading.counted), blend.shares), blend.trust)[0]

    def _votes(self, counts: Mapping[str, int]) -> np.ndarray:
        tokens, values = _known(counts, self._counted)
        return self._trees.predict(np.array([0, len(tokens)]), tokens, values)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        about = read_description(files, _DESCRIPTION, Description, FORMAT, "tellstream code train")
        codes = len(about.codes)
        trees = Trees.from_files(files, _FOREST, len(about.counted), codes)
        if about.weighted is None:
            return cls(about, trees, None)
        shapes = {"weights": (len(about.weighted), None), "intercepts": (None,), "shares": (codes,), "trust": (4,)}
        arrays = read_arrays(files, _BLEND, **shapes)
        blend = Blend(*(arrays[name] for name in Blend._fields))
        if blend.weights.shape[1] != len(blend.intercepts) or len(blend.intercepts) not in (codes, 2 * codes - 1):
            raise ModelError(f"{_BLEND} is damaged: its weights do not fit the codes")
        return cls(about, trees, blend)

    def files(self) -> dict[str, bytes]:
        files = {_DESCRIPTION: msgspec.json.encode(self._about) + b"\n", _FOREST: pack_arrays(**self._trees.arrays())}
        return files if self._blend is None else files | {_BLEND: pack_arrays(**self._blend._asdict())}


def _known(values: Mapping[str, float], places: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
    found = np.array([places.get(name, -1) for name in values], dtype=np.int64)
    return found[found >= 0], np.fromiter(values.values(), float, len(values))[found >= 0]
