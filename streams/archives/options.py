"""What a user can say about an archive that the archive does not."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...schemas.events import Kind
from ..files import DEFAULT_ENCODING

FORMATS = {
    "jsonl": "event_lines",
    "parquet": "arrow_table",
    "xlsx": "workbook",
    "discord": "discord",
    "messenger": "messenger",
    "telegram": "telegram",
    "twitch-json": "twitch_video",
    "slack": "slack",
    "aiwolf-json": "aiwolf_json",
    "json-table": "json_table",
    "json": "event_array",
    "aiwolf": "aiwolf",
    **dict.fromkeys(("discord-text", "whatsapp", "minecraft", "twitch", "chatterino"), "line_chat"),
    "discord-csv": "discord_table",
    "otree": "otree",
    "csv": "chat_table",
    "irc": "irc",
    "transcript": "transcript",
}
"""Each format's module, in the order in which they are tried."""

FORMAT_ALIASES = {
    **dict.fromkeys(("irssi", "weechat", "znc", "hexchat", "mirc", "eggdrop", "dircproxy", "lykos"), "irc"),
    "tsv": "csv",
    "text": "transcript",
    "events": "jsonl",
    "discord-json": "discord",
    "twitchdownloader": "twitch-json",
}

DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str = DEFAULT_ENCODING
    player_column: str | None = None
    text_column: str | None = None
    game_column: str | None = None
    time_column: str | None = None
    dates: DateOrder | None = None
    public: tuple[str, ...] = ()
    kind: Kind | None = None
    players: tuple[str, ...] = ()
    wolves: int | None = None
    teams: Path | None = None
    acts: Path | None = None
    bots: tuple[str, ...] = ()
    relays: tuple[str, ...] = ()
    catalogues: tuple[Path, ...] = ()

    @property
    def describes_games(self) -> bool:
        return bool(self.public or self.kind or self.players or self.wolves is not None or self.teams or self.acts)

    @property
    def names_columns(self) -> bool:
        return bool(self.player_column or self.text_column or self.game_column or self.time_column)

    def kind_or(self, usual: Kind) -> Kind:
        """Giving wolves or teams says that it is a hidden-team game."""
        return self.kind or ("werewolf" if self.wolves is not None or self.teams else usual)
