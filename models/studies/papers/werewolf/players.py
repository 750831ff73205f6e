"""The paper's data set: a row of features for each player of each game."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from ....base.text.cues import cue_counts
from ....syntax.parser import TAG, ParserMissing, load_parser
from ....syntax.talk import Talk, parse_sample

_WORD_CLASSES = {"adjectives": TAG + "JJ", "nouns": TAG + "NN", "verbs": TAG + "VB"}
_MIN_PLAYERS_A_FEATURE = 3


class Players:
    def __init__(self, source: str, talks: list[Talk], games_given: int, folds: int, parsed: int) -> None:
        self.source = source
        self.folds = folds
        self.wolf = np.array([talk.wolf for talk in talks])
        self.game = np.unique([talk.game for talk in talks], return_inverse=True)[1]
        self.no_parser = ""
        """Why there are no syntax features, if there are none."""
        self._talks = talks
        self._games_given = games_given
        self._most_parsed = parsed
        try:
            load_parser()
        except ParserMissing as error:
            self.no_parser = str(error)

    @cached_property
    def _cue_counts(self) -> list[dict[str, float]]:
        counts = [cue_counts(talk.lines) for talk in self._talks]
        if not self.no_parser:
            for row, syntax in zip(counts, self._syntax_counts, strict=True):
                for name, tag in _WORD_CLASSES.items():
                    row[name] = sum(count for feature, count in syntax.items() if feature.startswith(tag))
        return counts

    @cached_property
    def cues(self) -> np.ndarray:
        return np.array([list(row.values()) for row in self._cue_counts], dtype=float)

    @property
    def cue_names(self) -> list[str]:
        return list(self._cue_counts[0])

    @cached_property
    def _parsed(self) -> list[tuple[int, Counter[str]]]:
        """For each player, how many lines were parsed and what they hold."""
        parsed = []
        for lines in parse_sample(self._talks, self._most_parsed):
            total: Counter[str] = Counter()
            for counts in lines:
                total.update(counts)
            parsed.append((len(lines), total))
        return parsed

    @cached_property
    def _syntax_counts(self) -> list[dict[str, float]]:
        """Scaled up from the sampled lines to all of a player's."""
        return [
            {name: count * len(talk.lines) / lines for name, count in total.items()}
            for talk, (lines, total) in zip(self._talks, self._parsed, strict=True)
        ]

    def syntax(self, kinds: tuple[str, ...]) -> Any:
        """A sparse matrix of the features whose names start with one of `kinds`. The rarest are left out."""
        users = Counter(name for row in self._syntax_counts for name in row if name.startswith(kinds))
        vectorizer = DictVectorizer().fit([{name: 1 for name in users if users[name] >= _MIN_PLAYERS_A_FEATURE}])
        return vectorizer.transform(self._syntax_counts)

    def describe(self) -> str:
        games = int(self.game.max()) + 1
        text = f"{len(self.wolf):,} players who spoke, {self.wolf.sum():,} of them wolves, in {games:,} games"
        text += f", a seeded sample of {self._games_given:,}." if games < self._games_given else "."
        if self.no_parser:
            return f"{text} Adjectives, nouns and verbs are not counted, since {self.no_parser}."
        parsed, said = sum(lines for lines, _ in self._parsed), sum(len(talk.lines) for talk in self._talks)
        if parsed < said:
            text += f" Syntax is estimated from a seeded sample of {parsed:,} of their {said:,} lines."
        return text
