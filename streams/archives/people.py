"""Gives each speaker one readable id, and cleans what they said."""

import re

from ...schemas.text import normalised
from .source import Source

_SPELLINGS_KEPT = 100_000
_STYLE = re.compile(
    r"\x1b\[[0-9;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?)?"
    r"|[\x00\x02\x0f\x11\x16\x1d-\x1f\u200e\u200f\u202a\u202c\u2068\u2069\ufeff]"
)


def plain(text: str) -> str:
    """Without IRC or terminal styling, with plain spaces and line ends, and with accents composed."""
    if not text.isprintable():
        text = _STYLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ").replace("\r\n", "\n")
    return text if text.isascii() else normalised("NFC", text)


def quoted(text: str) -> str:
    """Marks words that are not the speaker's own."""
    return "\n".join(line if line.startswith(">") else f"> {line}" for line in text.splitlines() if line.strip())


def name_key(name: str) -> str:
    return " ".join(normalised("NFKC", plain(typed_id(name))).casefold().split()).removesuffix(".")


def typed_id(cell: str) -> str:
    """A program that keeps a column as floats saves the id 7 as 7.0."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell


class TypedNames:
    """Where names are typed by hand, `Ana` and `ana` are one player, under the first spelling."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_spelling: dict[str, str] = {}
        self._by_key: dict[str, str] = {}

    def player(self, name: str, line: int) -> str | None:
        if name not in self._by_spelling:
            if len(self._by_spelling) >= _SPELLINGS_KEPT:
                self._by_spelling.clear()
                self._by_key.clear()
            spelled = " ".join(plain(typed_id(name)).split())
            self._by_spelling[name] = self._by_key.setdefault(name_key(name), spelled)
            if self._by_spelling[name] != spelled:
                self._source.note(line, "names that differ only in letter case or a final full stop are one player")
        return self._by_spelling[name] or None

    def peek(self, name: str, _line: int = 0) -> str | None:
        """Like `player`, but settles no spelling, since a private line may change nothing in public."""
        return self._by_key.get(name_key(name)) or " ".join(plain(typed_id(name)).split()) or None


class Accounts:
    """Where speakers have accounts, each keeps its first name, and two with one name are told apart."""

    def __init__(self, source: Source) -> None:
        self._roster = set(map(name_key, source.options.players))
        self._by_account: dict[str, str] = {}
        self._taken: set[str] = set()

    def known(self, account: str) -> str | None:
        return self._by_account.get(account)

    def player(self, account: str | int | None, *names: str | None) -> str | None:
        """`names` are in order of preference, but one that is on the user's roster comes first."""
        if account and (known_as := self._by_account.get(str(account))):
            return known_as
        known = [name for name in (*names, account and str(account)) if isinstance(name, str) and name.strip()]
        if not known:
            return None
        key = str(account or known[0])
        if key not in self._by_account:
            name = plain(next((name for name in known if name_key(name) in self._roster), known[0])).strip()[:200]
            self._by_account[key] = f"{name} ({key[:40]})" if not name or name_key(name) in self._taken else name
            self._taken.add(name_key(name))
        return self._by_account[key]
