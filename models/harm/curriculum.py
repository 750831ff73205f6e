"""Turns each kind of material into examples."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .lexicon import Lexicon, words_in
from .network_kernel import OUTPUTS
from .sources import Example
from .teachers import Teachers
from .written import kept_out, targets_of

_DRAWS, _OTHER_DRAWS = {"english": 130, "manners": 12}, 90
_MOST_COPIES = 8
_GAME_CHAT = {"gametox": 2.0, "league": 3.0, "conda": 3.0}
"""The sources most like what the model will read, with their weights."""
_EASY = re.compile(r"(?:\W|\b(?:e+z+[eiy]*|gg|ggez|wp|easy|game|mid|so|too|lol)\b)*", re.IGNORECASE)
_URGING = re.compile(r"\b(?:kys|(?:kill|hang|neck) (?:yo)?ur ?sel(?:f|ves))\b", re.IGNORECASE)
_BANTER, _DESPAIR, _LIKELY = 0.42, 0.15, 0.9
_TAUNTS = frozenset("bot bots noob noobs nub nubs nab nabs newb camper campers ez".split())
_ADDRESSING = frozenset("you u ya your ur you're youre yourself off".split())
_PLAIN_TALK_KEPT = 0.04
_LINES_PER_WORD, _LINES_PER_TELLING_WORD = 40, 300


class Curriculum:
    def __init__(self, lexicon: Lexicon, teachers: Teachers, chatter: Iterable[str]) -> None:
        """Some lines are set among harmless `chatter`, so that padding hides nothing."""
        self._lexicon, self._teachers = lexicon, teachers
        self._rng = random.Random(0)
        self._in_abuse: set[str] = set()
        self._about_identity = lexicon.words_of("slur", "identity")
        self._scornful = lexicon.words_of("insult", "slur", "scorn") | {"suck", "shut", "stfu"}
        self._telling = lexicon.words_of(*lexicon.classes.keys() - {"role"}).union(*lexicon.cues.values())
        self._unsafe = lexicon.offensive | self._scornful
        self._chatter = [text for text in chatter if len(text) < 100 and self._unsafe.isdisjoint(words_in(text))]

    def labelled(self, source: str, examples: Iterable[Example]) -> Iterator[Example]:
        """A source's lines, with the teacher's labels and what follows from its own."""
        for text, given, _, _ in examples:
            words, known = set(words_in(text)), dict(given)
            presumed = self._presumed(words)
            self._in_abuse |= words if given.get("rude") else set()
            if source == "edos" and not given["threat"]:
                # It judges only sexist threats.
                presumed["threat"] = known.pop("threat")
            if known.get("hate") != 0 and (threat := self._teachers.threat(text)) is not None:
                known["threat"] = min(1.0, 1.5 * threat)
            if known.get("rude") == 0:
                known = dict.fromkeys(("insult", "hate", "threat"), 0.0) | known
            elif source in _GAME_CHAT and len(text) < 30 and _EASY.fullmatch(text):
                known = {"rude": _BANTER, "insult": 0.0, "hate": 0.0}
            if known.get("hate") == 0 and source != "spans" and self._lexicon.offensive.isdisjoint(words):
                presumed |= {"rude": 0.0, "insult": 0.0, "threat": 0.0}
            elif source in _GAME_CHAT and words.isdisjoint(self._about_identity):
                presumed["hate"] = 0.0
            if source in _GAME_CHAT and words & _TAUNTS and words.isdisjoint(self._unsafe):
                known["insult"] = _BANTER * known["rude"]
            if known.get("rude") == 1:
                presumed |= self._likely_kinds(source, text, words)
            yield Example(text, known, presumed, _GAME_CHAT.get(source, 1.0))
            if source in _GAME_CHAT and known.get("insult", presumed.get("insult")) and self._rng.random() < 0.3:
                yield Example(self._dressed(text, 1.0), known, presumed)

    def ordinary(self, texts: Iterable[str]) -> Iterator[Example]:
        """Unlabelled talk. It is taken as harmless but for its offensive words, so killing and lying are fair play."""
        for text, words in self._most_instructive(texts):
            known = {"threat": 0.0} | self._presumed(words)
            sworn = not words.isdisjoint(self._lexicon.offensive)
            if words.isdisjoint(self._lexicon.classes["slur"]):
                known["hate"] = 0.0
            if words.isdisjoint(self._scornful):
                known |= {} if sworn else {"rude": 0.0}
                known |= {} if sworn and words & _ADDRESSING else {"insult": 0.0}
            yield Example(text, known, {} if words & {"kys", "yourself", "kms", "myself"} else {"self_harm": 0.0})

    def _most_instructive(self, texts: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        """Above all, innocent uses of each word in the written lines of harm, which would otherwise take the blame."""
        english = self._lexicon.languages["english"]
        harmful = " ".join(pattern for pattern, labels in english.patterns if "harmless" not in labels)
        entries = " ".join(entry for slot in english.slots.values() for entry in slot)
        wanted = Counter(dict.fromkeys(words_in(f"{harmful} {entries}"), _LINES_PER_WORD))
        wanted.update(dict.fromkeys(self._telling, _LINES_PER_TELLING_WORD))
        for text in texts:
            words = set(words_in(text))
            if needed := [word for word in words if wanted[word] > 0]:
                wanted.subtract(needed)
            if needed or self._rng.random() < _PLAIN_TALK_KEPT:
                yield text, words

    def spellings(self) -> Iterator[Example]:
        for row in self._lexicon.spellings:
            if row["canonical_form_1"] in self._lexicon.slurs:
                yield Example(row["text"], {"rude": 1.0, "hate": 1.0})
            elif row["severity_description"] != "Mild" and row["text"] not in self._lexicon.classes["identity"]:
                yield Example(row["text"], {"rude": 1.0}, weight=0.5)

    def plain_words(self) -> Iterator[Example]:
        """Words from no abusive line so far, such as names, lest they be judged by letters that they share with one."""
        for word in self._teachers.words:
            if word.isascii() and word not in self._telling and word not in self._in_abuse:
                text = f"{word} {self._rng.choice(self._chatter)}" if self._rng.random() < 0.7 else word
                yield Example(text, {}, dict.fromkeys(OUTPUTS, 0.0))

    def written(self) -> Iterator[Example]:
        forbidden = {tuple(words_in(text)) for text, _ in kept_out()}
        for name, language in self._lexicon.languages.items():
            for pattern, labels in language.patterns:
                often = 3 if "often" in labels else 1
                harmful = any(targets_of(labels).get(kind) == 1 for kind in OUTPUTS[1:])
                draws = _DRAWS.get(name, _OTHER_DRAWS) * often * (3 if harmful else 2) // 2
                for line, copies in Counter(language.fill(pattern, self._rng) for _ in range(draws)).items():
                    known = self._written_labels(line, labels)
                    for _ in range(0 if tuple(words_in(line)) in forbidden else min(copies, _MOST_COPIES * often**2)):
                        yield Example(self._dressed(line, 0.4 if harmful else 0.25), known)

    def _written_labels(self, line: str, labels: dict[str, float]) -> dict[str, float]:
        known = targets_of(labels)
        if known["rude"] == 1 and known.get("insult") == 0 and not self._lexicon.offensive.isdisjoint(words_in(line)):
            del known["insult"]
        return known

    def _dressed(self, line: str, padded: float) -> str:
        rng, chatter = self._rng, self._chatter
        if rng.random() > padded:
            return line + rng.choice(["", "", "", ".", "!"])
        before, after = (rng.choices(chatter, k=rng.choice([0, 1, 2, 5])) for _ in range(2))
        if rng.random() < 0.15:
            before, after = ([" ".join(rng.choice(chatter).split()[:3])] * rng.randrange(12) for _ in range(2))
        before, after = (re.sub(r"[.!?\n]", "", " ".join(texts)) for texts in (before, after))
        return f"{before}{rng.choice(['', ',', ''])} {line}{rng.choice(['', ',', ''])} {after}".strip(", ")

    def _likely_kinds(self, source: str, text: str, words: set[str]) -> dict[str, float]:
        """For an abusive line whose source does not say how."""
        if _URGING.search(text):
            return {"self_harm": 1.0}
        if source == "chinese":
            groups = self._lexicon.languages["chinese"].slots["groups"]
            return {"hate" if any(group.removesuffix("人") in text for group in groups) else "insult": _LIKELY}
        aimed = source in _GAME_CHAT and not words.isdisjoint(self._lexicon.classes["insult"])
        return {"insult": _LIKELY} if aimed else {}

    def _presumed(self, words: set[str]) -> dict[str, float]:
        """The kinds that few sources judge are unlikely without any of their words."""
        cues = self._lexicon.cues
        presumed = {output: 0.0 for output in OUTPUTS if output in cues and cues[output].isdisjoint(words)}
        if lewd := len(words & cues["sexual"]):
            presumed["sexual"] = min(0.9, 0.3 * lewd - 0.05)
        if words & self._lexicon.classes["despair"] - {"kys", "kms"}:
            presumed["self_harm"] = _DESPAIR
        return presumed
