"""Retypes a line the way hurried people do, so that the model learns not to lean on tidy writing."""

import random
import re

_SHORT_FORMS = {
    "you": ("u", "u", "ya"),
    "your": ("ur",),
    "you're": ("ur", "your"),
    "are": ("r",),
    "please": ("pls", "plz"),
    "thanks": ("thx", "ty", "thnx"),
    "because": ("cuz", "bc", "cause"),
    "what": ("wat", "wut"),
    "why": ("y",),
    "okay": ("ok", "k", "kk"),
    "yes": ("ya", "yea", "yup", "yep"),
    "no": ("nah", "nope", "naw"),
    "people": ("ppl",),
    "really": ("rly",),
    "sorry": ("sry", "srry"),
    "someone": ("some1", "sum1"),
    "anyone": ("any1",),
    "about": ("bout", "abt"),
    "and": ("n", "&"),
    "to": ("2",),
    "for": ("4",),
    "hi": ("hey", "hiya", "heya", "yo"),
    "hello": ("helo", "hullo", "hai"),
}
_WORD = re.compile(r"[A-Za-z']+")
_PUNCTUATION = re.compile(r"[,.!?]+(?=\s|$)")
_TRAILERS = (" lol", " haha", " :)", " :(", " :D", " xD", " lmao", " tbh", "...", "!!", " \U0001f602", " \U0001f440")
_MIN_WORDS = 3


def retyped(text: str, rng: random.Random) -> str:
    def word(match: re.Match[str]) -> str:
        typed = match[0]
        if typed.lower() in _SHORT_FORMS and rng.random() < 0.35:
            return rng.choice(_SHORT_FORMS[typed.lower()])
        return _mistyped(typed, rng) if len(typed) > 3 and rng.random() < 0.06 else typed

    text = _WORD.sub(word, text)
    # In a very short line, the mark or the emoji can be the act.
    if len(text.split()) >= _MIN_WORDS:
        if rng.random() < 0.7:
            text = _PUNCTUATION.sub("", text)
        if rng.random() < 0.1:
            text += rng.choice(_TRAILERS)
    return text


def _mistyped(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    return word[:at] + rng.choice(("", word[at] * 2, word[at + 1] + word[at])) + word[at + 1 :]
