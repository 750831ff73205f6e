"""Turns a forum post's HTML or BBCode into text, with what it quotes on lines that begin with `> `."""

import html
import re

from .people import quoted

_BLOCKS = (
    "br p div li tr hr h1 h2 h3 h4 h5 h6 pre cite ul ol dl dt dd table fieldset legend details summary list * area"
)
_INLINE = (
    "a b i u s em strong span font img sup sub small big strike del ins code tt center td th tbody thead input button "
    "abbr mark time iframe url color colour size spoiler left right indent highlight user mention post media attach"
)
_QUOTES = ("blockquote", "quote", "q", "aside")
_HIDDEN = ("script", "style")
_VOTES = {"vote": "VOTE: ", "v": "VOTE: ", "unvote": "UNVOTE: ", "uv": "UNVOTE: "}
_BREAKS = {*_BLOCKS.split(), *_QUOTES, *_HIDDEN, *_VOTES}
_KNOWN = {*_BREAKS, *_INLINE.split()}
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z1-6]{0,11})(?=[\s/>])([^<>]*+)>|\[(/?)([a-zA-Z*]{1,12})(?:[= ][^\[\]]*+)?\]")
_SIGN = re.compile(r"[<\[]/([a-z][a-z1-6]{0,11})[>\]]|<(br|hr|img)\b|\[(quote)[=\]]|\[(unvote)\]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|nbsp|[a-z]{2,8}|#\d{2,7}|#x[0-9a-fA-F]{2,6});")
_QUOTING_CLASS = re.compile(r"""class=["'][^"']{0,200}quote""", re.IGNORECASE)


def as_text(post: str) -> str:
    """A line of chat that merely has `<3` or `[sic]` in it stays as it is."""
    if ("<" in post or "[" in post) and any(
        sign[sign.lastindex or 0].lower() in _KNOWN for sign in _SIGN.finditer(post)
    ):
        post = _without_tags(post)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), post).strip() if "&" in post else post


def _without_tags(post: str) -> str:
    passages: list[str] = []
    pending: list[str] = []
    # For each element that is open and may hold a quote or a script: whether it does, or lies in one that does.
    states = [(False, False)]

    def end_passage() -> None:
        (is_quote, is_hidden), text = states[-1], "".join(pending).strip()
        if text and not is_hidden:
            passages.append(quoted(text) if is_quote else text)
        pending.clear()

    at = 0
    for tag in _TAG.finditer(post):
        if (name := (tag[2] or tag[5]).lower()) not in _KNOWN:
            continue
        pending.append(post[at : tag.start()])
        at, closes, attributes = tag.end(), tag[1] or tag[4], tag[3] or ""
        if name in _BREAKS:
            end_passage()
        if name in _VOTES and not closes:
            pending.append(_VOTES[name])
        elif name in ("div", *_QUOTES, *_HIDDEN) and not closes:
            is_quote = name in _QUOTES or bool(_QUOTING_CLASS.search(attributes))
            states.append((states[-1][0] or is_quote, states[-1][1] or name in _HIDDEN))
        elif name in ("div", *_QUOTES, *_HIDDEN) and len(states) > 1:
            states.pop()
        elif name in ("b", "strong", "span") and closes and "VOTE" in pending[-1]:
            # A vote is set in bold, and its name ends where that does.
            end_passage()
    pending.append(post[at:])
    end_passage()
    return "\n".join(passages)
