"""oTree's chat export. Each channel is one group's conversation."""

from collections.abc import Iterator

from ..tables import Table, read_tables
from .columns import Layout, events_in, header_has
from .source import Entry, Source

COLUMNS = ("session_code", "participant_code", "channel", "body", "timestamp")
EXPECTED = f"oTree's chat export, with the columns {', '.join(COLUMNS)}"


def recognises(source: Source) -> bool:
    return not source.options.names_columns and header_has(source, *((name,) for name in COLUMNS))


def read(source: Source) -> Iterator[Entry]:
    (table,) = read_tables(source.binary(), source.name, False, COLUMNS, source.options.encoding)
    return events_in(source, table, _layout(table), source.game)


def layout(table: Table) -> Layout | None:
    return _layout(table) if all(table.find(name) is not None for name in COLUMNS) else None


def _layout(table: Table) -> Layout:
    # Nicknames such as "Participant 1" recur in every group, so the participant's code is the player.
    session, participant, channel, body, timestamp = map(table.index, COLUMNS)
    return Layout(player=participant, text=body, game=(session, channel), time=(timestamp,), kind="chat")
