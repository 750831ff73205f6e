"""Takes one person's words and names out of a game's predictions, and leaves the game readable."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

_OWN_WORDS = ("harm", "flags", "rude", "codes", "traits", "choices")
_NAMING_ONE = ("player", "target", "to", "winner", "object")
_NAMING_SEVERAL = ("players", "accused", "defended")
_KEYED_BY_PLAYER = (
    *("names", "accounts", "parts", "flagged_names"),
    *("teams", "roles", "ratings"),
    *("suspicion", "voted_out", "personality"),
)
_NESTED = ("checks", "contradictions")


def fingerprint(text: str) -> str:
    """What is kept of an erased id, to know it again."""
    return hashlib.sha256(text.encode()).hexdigest()


class Redaction(msgspec.Struct):
    """Erases one holder of one seat. Give `redact` the game's predictions in order."""

    account: str
    """The fingerprint of their account."""
    seat: str
    """The fingerprint of the seat's id."""
    holder: int
    renames_seat: bool
    """The id is theirs, and not a mere number or an earlier holder's."""
    pseudonym: str
    until: float
    """What they write after this time is kept, under the pseudonym, so that an erasure is no licence to abuse."""
    substitutes_seen: int = 0

    def is_seat(self, player: object) -> bool:
        return isinstance(player, str) and (player == self.pseudonym or fingerprint(player) == self.seat)


def redact(body: bytes, at: float, redactions: Iterable[Redaction]) -> bytes:
    """Redacting a prediction again changes nothing."""
    prediction = msgspec.json.decode(body)
    for redaction in redactions:
        _remove_person(prediction, at, redaction)
        if redaction.renames_seat:
            _rename(prediction, lambda player, it=redaction: it.pseudonym if it.is_seat(player) else player)
    return msgspec.json.encode(prediction)


def _remove_person(prediction: dict[str, Any], at: float, redaction: Redaction) -> None:
    if redaction.holder in (0, redaction.substitutes_seen):
        for field in ("names", "accounts", "flagged_names"):
            if given := prediction.get(field):
                prediction[field] = {player: it for player, it in given.items() if not redaction.is_seat(player)}
    if not redaction.is_seat(prediction.get("player")):
        return
    redaction.substitutes_seen += bool(prediction.get("substitute"))
    if redaction.substitutes_seen != redaction.holder:
        return
    if prediction["type"] == "alias":
        prediction["name"] = redaction.pseudonym
        prediction.pop("account", None)
    elif "text" in prediction and at <= redaction.until:
        prediction.update(text="", erased=True)
    elif "text" in prediction:
        return
    for field in _OWN_WORDS:
        prediction.pop(field, None)


def _rename(fields: dict[str, Any], renamed: Callable[[Any], Any]) -> None:
    for name, value in fields.items():
        if not value:
            continue
        if name in _NAMING_ONE:
            fields[name] = renamed(value)
        elif name in _NAMING_SEVERAL:
            fields[name] = [renamed(player) for player in value]
        elif name in _KEYED_BY_PLAYER:
            fields[name] = {renamed(player): it for player, it in value.items()}
        elif name in _NESTED:
            for item in value:
                _rename(item, renamed)
