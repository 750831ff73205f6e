"""Untidy lines for training, so that the model learns not to lean on tidy writing."""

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
    """The line as someone in a hurry might type it."""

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


def gibberish(rng: random.Random) -> str:
    """A line whose act is `other`: a keyboard mash, words of no known language, a run of symbols or a typo fix."""
    kind = rng.random()
    if kind < 0.2:
        return "".join(rng.choices("asdfghjklqwertzxcvbnm;", k=rng.randint(3, 14)))
    if kind < 0.7:
        return " ".join(_foreign_word(rng) for _ in range(rng.randint(1, 6))) + rng.choice(("", "", "", "?", "!"))
    if kind < 0.85:
        return "".join(rng.choice("-_=+#/\\|~.,'[]{}$%") * rng.randint(1, 4) for _ in range(rng.randint(1, 3)))
    return rng.choice(("*{}", "{}*")).format(rng.choice((_foreign_word(rng), rng.choice(list(_SHORT_FORMS)))))


def _foreign_word(rng: random.Random) -> str:
    syllables = (rng.choice("bdfghjklmnprstvwyz") + rng.choice("aaeeiou") for _ in range(rng.randint(1, 3)))
    return "".join(syllables) + rng.choice(("", "", *"klmnrst"))
