"""oTree's chat export. Each channel is one group's conversation."""

from .columns import Layout
from .export_table import ExportTable


def _layout(session: int, participant: int, channel: int, body: int, timestamp: int) -> Layout:
    # Nicknames such as "Participant 1" recur in every group, so the participant's code is the player.
    return Layout(participant, body, game=(session, channel), time=(timestamp,), kind="chat", typed=False)


# Before version 5, the session's column was `participant__session__code`.
TABLE = ExportTable(
    ("session_code|participant__session__code", "participant_code", "channel", "body", "timestamp"), _layout
)
EXPECTED = "oTree's chat export, with the columns session_code, participant_code, channel, body and timestamp"
recognises, read = TABLE.recognises, TABLE.read
