"""oTree's chat export. Each channel is one group's conversation."""

from .columns import Layout
from .export_table import ExportTable


def _layout(session: int, participant: int, channel: int, body: int, timestamp: int) -> Layout:
    # Nicknames such as "Participant 1" recur in every group, so the participant's code is the player.
    return Layout(participant, body, game=(session, channel), time=(timestamp,), kind="chat")


TABLE = ExportTable(("session_code", "participant_code", "channel", "body", "timestamp"), _layout)
EXPECTED = f"oTree's chat export, with the columns {', '.join(TABLE.columns)}"
recognises, read = TABLE.recognises, TABLE.read
