"""Sorts the free-text tags that players give each other into the Restaurant Game's buckets."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

TRAITS = ("rude", "kind", "funny", "fast", "crazy")
WEAK = 0.3
"""The strength of "polite" or "nice" with nothing to back it. People give both for want of anything to say."""

_SYNONYMS = {
    "rude": """rude bad horrible awful terrible mean nasty impolite unfriendly unkind obnoxious offensive toxic jerk
        disrespectful abusive insulting hostile arrogant aggressive vulgar grumpy snobby asshole bitchy angry""",
    "kind": """kind friendly good helpful sweet caring warm courteous pleasant considerate generous patient lovely
        respectful thoughtful gracious welcoming attentive cheerful charming gentle""",
    "funny": "funny fun hilarious witty humorous humourous amusing entertaining comical playful joker jokester",
    "fast": "fast quick efficient speedy prompt swift responsive rapid",
    "crazy": "crazy insane weird nuts mad bizarre strange odd wacky psycho lunatic bonkers eccentric erratic loony",
    "good": "great excellent awesome wonderful amazing perfect fantastic",
    "bad": "annoying unhelpful unpleasant incompetent worst useless",
    "weak": "polite nice",
}
_BUCKET_OF = {word: bucket for bucket, words in _SYNONYMS.items() for word in words.split()}
_VERDICTS = frozenset({"good", "bad"})
_LEFT_OUT = 0.5
_VERDICT_OF = {"rude": "bad", "kind": "good"}
_OPPOSITES = {"slow": "fast", "sluggish": "fast", "boring": "funny", "dull": "funny", "unfunny": "funny"}
_OPPOSITES |= {"serious": "funny", "normal": "crazy", "sane": "crazy", "inefficient": "fast"}
_NEGATIONS = frozenset({"not", "never", "no", "non", "isnt", "wasnt", "hardly", "nor", "neither"})
_CLAUSE_BREAK = re.compile(r"[,;/|.!\n]|\b(?:but|and|though|yet)\b")
_HEDGE = re.compile(r"\bkind of\b")
_WORD = re.compile(r"[^\W\d_]+")
_STRETCH = re.compile(r"(.)\1+")
_UNSTRETCHED = {_STRETCH.sub(r"\1", word): word for word in _BUCKET_OF}
_MAX_CHARACTERS = 2000


def buckets(tags: list[str] | str) -> dict[str, float]:
    """The strength, above 0 and up to 1, of each bucket that the tags support: `good`, `bad` and the `TRAITS`.

    >>> buckets("Quick, very friendly, asdf")
    {'fast': 1.0, 'kind': 1.0, 'good': 1.0}
    >>> buckets(["polite"])
    {'kind': 0.3, 'good': 0.3}
    >>> buckets("rude, polite, crazy")
    {'rude': 1.0, 'bad': 1.0, 'crazy': 1.0}
    """
    found: dict[str, float] = {}
    weak_words = set()
    for word, negated in _words(tags):
        bucket = _BUCKET_OF.get(word)
        if bucket is None:
            continue
        if negated:
            if bucket in ("kind", "good", "weak"):
                found["bad"] = 1.0
        elif bucket == "weak":
            weak_words.add(word)
        else:
            found[bucket] = found[_VERDICT_OF.get(bucket, bucket)] = 1.0
    if weak_words and "bad" not in found:
        for bucket in ("kind", "good"):
            found.setdefault(bucket, 1.0 if len(weak_words) > 1 else WEAK)
    return found


class Target(NamedTuple):
    truth: bool
    weight: float


def targets(tags: list[str] | str) -> dict[str, Target]:
    """What the tags teach about `good` and each trait. Nonsense teaches nothing.

    People give two or three tags, so a trait that they left out is only weak evidence against it. A bare verdict says
    nothing about the traits at all, and a lone "polite" says nothing about the others.
    """
    found, words = buckets(tags), _words(tags)
    taught = {}
    if ("good" in found) != ("bad" in found):
        taught["good"] = Target("good" in found, found.get("good", 1.0))
    if all(word in _VERDICTS for word, _ in words if word in _BUCKET_OF or word in _OPPOSITES):
        return taught
    denied = {_BUCKET_OF.get(word) if negated else _OPPOSITES.get(word) for word, negated in words}
    described = any(found.get(trait) == 1 or trait in denied for trait in TRAITS)
    for trait in TRAITS:
        if trait in found:
            taught[trait] = Target(True, found[trait])
        elif described:
            taught[trait] = Target(False, 1.0 if trait in denied else _LEFT_OUT)
    return taught


def _words(tags: list[str] | str) -> list[tuple[str, bool]]:
    """Each word, with its spelling mended, and whether its clause negates it."""
    text = (tags if isinstance(tags, str) else ",".join(tags))[:_MAX_CHARACTERS]
    text = _HEDGE.sub("", text.casefold().replace("'", "").replace("\u2019", ""))
    words = []
    for clause in _CLAUSE_BREAK.split(text):
        negated = False
        for word in _WORD.findall(clause):
            words.append((_mended(word), negated))
            negated |= word in _NEGATIONS
    return words


@lru_cache(maxsize=1024)
def _mended(word: str) -> str:
    if word in _BUCKET_OF or word in _OPPOSITES or len(word) < 5:
        return word
    if known := _UNSTRETCHED.get(_STRETCH.sub(r"\1", word)):
        return known
    # A slip that swaps, drops or adds a letter. Replacing one more often makes another word, such as "police".
    alike = [known for known in _BUCKET_OF if len(known) > 5 and known[0] == word[0] and known[-1] == word[-1]]
    swapped = [known for known in alike if sorted(known) == sorted(word)]
    return next(iter(swapped or get_close_matches(word, alike, n=1, cutoff=0.9)), word)
