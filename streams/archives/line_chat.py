"""The readers of the line formats that hold plain talk, with no game bot."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from ...schemas.codec import unix_time
from ...schemas.events import Message
from .line_formats import LINE_FORMATS, LineFormat, LineKind
from .line_reader import Said, grammar_of, read_lines
from .order import oldest_first
from .privacy import is_listed, passes_over, sounds_secret
from .source import Entry, Source


class LineChat:
    def __init__(self, layout: LineFormat) -> None:
        self.EXPECTED = layout.expected
        self._layout = layout

    def recognises(self, source: Source) -> bool:
        if not re.search(self._layout.sign, _name_and_head(source)):
            return False
        grammar = grammar_of(self._layout)
        known = [bool(stamp or meaning is LineKind.SAID) for stamp, meaning, _ in grammar.survey(source.head_lines)]
        return any(known[:12]) if grammar.has_long_messages else 4 * sum(known) >= len(known) - 2

    def read(self, source: Source) -> Iterator[Entry]:
        source.kind = "chat"
        # An iPhone calls every export `_chat.txt`, and names the zip after the chat.
        game = source.path.resolve().parent.name[:200] or "chat" if source.game == "_chat" else source.game
        if not source.piped and self._passes_over(source, game):
            return
        lines = (said for said in read_lines(source, self._layout) if isinstance(said, Said))
        if self._layout.newest_first_too:
            lines = oldest_first(source, lines, lambda said: unix_time(said.ts))
        games: dict[str | None, str] = {}
        for said in lines:
            if (channel := said.channel) not in games:
                secret = channel and sounds_secret(channel) and not is_listed(source, channel)
                games[channel] = "" if secret else f"{game}-{channel}" if games else game
            if games[channel]:
                to = said.to or UNSET
                yield said.line, Message(game=games[channel], ts=said.ts, player=said.nick, text=said.text, to=to)
            else:
                source.skip(said.line, "line in a private channel; to read one, give its name as --public")

    def _passes_over(self, source: Source, name: str) -> bool:
        layout, head = self._layout, _name_and_head(source)
        title = re.search(layout.title, head) if layout.title else None
        speakers = grammar_of(layout).speakers(source.head_lines)
        # A chat between two people is named after the other one.
        direct = len(speakers) <= 2 and any(name.endswith(f" {speaker}") for speaker in speakers)
        private = direct or bool(layout.private and re.search(layout.private, head))
        return passes_over(source, title[1].strip().rpartition(" / ")[2] if title else name, private)


def _name_and_head(source: Source) -> str:
    return "".join([source.path.name, "\n", *source.head_lines])


READERS = {name: LineChat(layout) for name, layout in LINE_FORMATS.items()}
