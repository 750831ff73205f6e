"""When a game seems to be private by mistake. The analyzer and the views share this rule."""

ALL_PRIVATE = "every message is private; if its channel is public, list that channel in `game_start.public`"
_PRIVATE_EVENTS_TO_FLAG = 25


def looks_all_private(private_events: int, public_messages: int, ended: bool) -> bool:
    """It counts events, since a private prediction does not say whether it was a message."""
    return not public_messages and private_events >= (1 if ended else _PRIVATE_EVENTS_TO_FLAG)
