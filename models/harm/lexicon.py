"""Classes of words. What is learned about a class in one language holds for all its words in every language."""

import csv
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from .written import languages

_CLASSES = {
    "insult": ("insult", "insults"),
    "scorn": ("nasty", "bad"),
    "identity": ("groups", "member", "identity"),
    "vermin": ("vermin", "villains"),
    "loathing": ("loathe",),
    "praise": ("good", "admire"),
    "violence": ("hurt", "slain"),
    "weapon": ("weapon",),
    "anatomy": ("anatomy",),
    "lewd": ("lewd",),
    "despair": ("despair",),
    "slur": ("slur",),
    "swearing": ("swearing",),
    "role": ("role", "foes"),
}
_ARTICLE = re.compile(r"^(?:an?|the|los|las|os|as|les|des) ")
_WORD = re.compile(r"[\u3400-\u9fff\U0001f300-\U0001faff]|[^\W\d_\u3400-\u9fff]+(?:'[a-z]+)?")
_SLUR_CATEGORIES = ("racial / ethnic slurs", "sexual orientation / gender")
_SLUR_SEVERITY = 2.55
_NO_SLURS = {"ass", "bitch", "cunt", "fuck", "jew", "ku kluxer", "mongrel", "monkey", "retard", "shit", "spook"}
_DEATH = set("die dies dying dead death burn hang killing kills bullet rope slap kick matar töten убью 杀 死".split())
_SELF = set("myself yourself urself die suicidio matarme 死 杀".split())
_OFTEN_INNOCENT = set("ass dick balls butt pussy thrust climax moan moaning sexual culo bunda pau rola arsch".split())
_LISTED_LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Lexicon:
    """The written lines' slots, and the public word lists in the corpora's `harm` folder."""

    def __init__(self, folder: Path) -> None:
        with (folder / "spellings-en.csv").open(encoding="utf-8", newline="") as file:
            self.spellings = list(csv.DictReader(file))
        severities = defaultdict(list)
        for row in self.spellings:
            if row["category_1"] in _SLUR_CATEGORIES and row["canonical_form_1"] not in _NO_SLURS:
                severities[row["canonical_form_1"]].append(float(row["severity_rating"]))
        self.slurs = [word for word, ratings in severities.items() if fmean(ratings) >= _SLUR_SEVERITY]
        self.languages = languages(self.slurs)

        self.classes = {name: self._slot_words(slots) for name, slots in _CLASSES.items()}
        self.classes["slur"] |= {word + ending for word in self.slurs if word.isalpha() for ending in ("", "s")}
        lists = json.loads((folder / "wordlists.json").read_bytes())
        self.classes["obscene"] = {word for code in _LISTED_LANGUAGES for word in lists.get(code, ()) if word.isalpha()}
        self.classes["profane"] = {row["text"] for row in self.spellings if row["text"].isalpha()}
        self.classes["profane"] -= self.classes["identity"]
        self.offensive = self.words_of("insult", "slur", "swearing", "profane") | {"stupid", "dumb", "stfu", "kys"}
        self.cues = {
            "threat": _DEATH | self.words_of("violence", "weapon") - {"end"},
            "sexual": self.words_of("anatomy", "lewd") - _OFTEN_INNOCENT,
            "self_harm": _SELF | self.words_of("despair"),
            "personal_data": set[str](),
        }
        """For each kind that few sources judge, the words without which it is unlikely."""

    def words_of(self, *classes: str) -> set[str]:
        return {word for name in classes for word in self.classes[name]}

    def _slot_words(self, slots: tuple[str, ...]) -> set[str]:
        entries = (
            entry for each in self.languages.values() for slot in slots for entry in each.own_slots.get(slot, ())
        )
        return {word for entry in entries if (word := _ARTICLE.sub("", entry)).isalpha()}
