"""What pretrained transformers taught, kept in `data/teachers.npz` so that fitting needs neither them nor PyTorch.

To renew it, with the `teacher` extra: `python -m tellstream.models.harm.teachers CORPORA`.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh64_intdigest

from ..base.model import pack_arrays
from . import pretrained
from .lexicon import Lexicon, words_in
from .sources import everyday_talk, read_sources
from .written import DATA

_FILE = DATA / "teachers.npz"
_MIN_LINES = 3
_DIMENSIONS = 96
_STEPS_PER_DEVIATION = 2
_ASKED_ABOUT_THREATS = ("dynahate", "hatemoji", "convabuse", "spans")
_LONGEST_ASKED = 300


class Teachers(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    """A multilingual encoder's, for each word."""
    threats: dict[int, float]
    """toxic-bert's chance of a threat, by a hash of the line."""

    @classmethod
    def load(cls) -> Self:
        with np.load(_FILE) as saved:
            threats = dict(zip(saved["lines"].tolist(), saved["threats"].tolist(), strict=True))
            return cls(saved["words"].tobytes().decode().split(), saved["vectors"] / _STEPS_PER_DEVIATION, threats)

    def threat(self, text: str) -> float | None:
        return self.threats.get(xxh64_intdigest(text.encode()))


def renew(corpora: Path) -> None:
    sources, lexicon, toxic_bert = read_sources(corpora), Lexicon(corpora / "harm"), pretrained.ToxicBert()
    texts = [line.text for lines in sources.values() for line in lines] + everyday_talk(corpora)
    words = _common_words(texts, always=[*toxic_bert.english_words(), *sorted(lexicon.words_of(*lexicon.classes))])
    violent = lexicon.cues["threat"]
    asked = [
        line.text
        for source in _ASKED_ABOUT_THREATS
        for line in sources[source]
        if "threat" not in line.known
        and len(line.text) < _LONGEST_ASKED
        and not violent.isdisjoint(words_in(line.text))
    ]
    _FILE.write_bytes(
        pack_arrays(
            words=np.frombuffer(" ".join(words).encode(), np.uint8),
            vectors=_shortened(pretrained.encode_words(words)),
            lines=np.array([xxh64_intdigest(text.encode()) for text in asked], np.uint64),
            threats=toxic_bert.scores(asked)["threat"].astype(np.float16),
        )
    )


def _common_words(texts: Iterable[str], always: list[str]) -> list[str]:
    counts = Counter(word for text in texts for word in dict.fromkeys(words_in(text)))
    return list(dict.fromkeys([*(word for word, lines in counts.most_common() if lines >= _MIN_LINES), *always]))


def _shortened(vectors: np.ndarray) -> np.ndarray:
    """The main directions, half whitened, in coarse steps that compress well."""
    centred = vectors - vectors.mean(axis=0)
    _, spread, directions = np.linalg.svd(centred[:20_000], full_matrices=False)
    short = centred @ directions[:_DIMENSIONS].T / np.sqrt(spread[:_DIMENSIONS])
    return np.rint(short / short.std() * _STEPS_PER_DEVIATION).astype(np.int8)


if __name__ == "__main__":
    renew(Path(sys.argv[1]))
