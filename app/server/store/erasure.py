"""Which erasures apply to a game. A prediction may be stored before its erasure is or after, with the same result."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from ....streams.views.game import is_seat_number
from .redaction import Redaction, fingerprint
from .summary import Appearance, Summary


def concerns(db: Connection, summary: Summary, appearances: list[Appearance]) -> bool:
    """Whether any of these people has been erased since they appeared."""
    if not appearances or not db.execute("SELECT 1 FROM actions WHERE erased IS NOT NULL LIMIT 1").fetchone():
        return False
    return bool(_new_redactions(db, summary, appearances))


def redactions(db: Connection, summary: Summary, appearances: list[Appearance]) -> list[Redaction] | None:
    """All that the game needs, ready to run from its start, or None if its predictions are as they should be."""
    renewed = [
        msgspec.structs.replace(it, until=_erased_at(db, summary, it.account) or it.until, substitutes_seen=0)
        for it in summary.redactions
    ]
    new = _new_redactions(db, summary, appearances)
    unchanged = [it.until for it in renewed] == [it.until for it in summary.redactions]
    return None if unchanged and not new else renewed + new


def seats_of(db: Connection, account: str, games: list[str]) -> list[str]:
    """By these, a store that is rebuilt knows the account in a game that has no start, or none yet."""
    query = "SELECT DISTINCT player FROM appearances WHERE game = ? AND +account = ?"
    return [_seat_fingerprint(game, player) for game in games for (player,) in db.execute(query, (game, account))]


def _seat_fingerprint(game: str, player: str) -> str:
    return fingerprint(f"{game}\n{player}")[:32]


def names_of(db: Connection, erased: str, game: str) -> list[str]:
    rows = db.execute("SELECT account, name FROM appearances WHERE game = ? AND account IS NOT NULL", (game,))
    return [name for account, name in rows if fingerprint(account) == erased]


def _new_redactions(db: Connection, summary: Summary, appearances: Iterable[Appearance]) -> list[Redaction]:
    found = {(it.seat, it.holder): it for it in summary.redactions}
    for person in appearances:
        account, until = _erasure_of(db, summary, person)
        if until is not None and person.at <= until:
            seat, renames_seat = fingerprint(person.player), person.holder == 0 and not is_seat_number(person.player)
            # It differs from game to game, so that it links nothing.
            pseudonym = "erased-" + fingerprint(f"{summary.game}\n{person.player}\n{person.holder}")[:6]
            redaction = Redaction(account, seat, person.holder, renames_seat, pseudonym, until)
            found.setdefault((seat, person.holder), redaction)
    # One that renames its seat comes last, since the others know the seat by its old id.
    return sorted(list(found.values())[len(summary.redactions) :], key=lambda it: it.renames_seat)


def _erasure_of(db: Connection, summary: Summary, person: Appearance) -> tuple[str, float | None]:
    """The fingerprint of their account, and when it was last erased."""
    if not summary.view.started:
        # Without the start, an id may be a namesake's, and an account may be unknown. The erasure lists its seats.
        query = "SELECT account, at FROM erased_seats WHERE seat = ?"
        by_seat = db.execute(query, (_seat_fingerprint(summary.game, person.player),)).fetchone()
        if not by_seat or summary.lacks_start:
            return by_seat or ("", None)
    account = fingerprint(person.account or "")
    return account, _erased_at(db, summary, account) if person.account else None


def _erased_at(db: Connection, summary: Summary, account: str) -> float | None:
    query = "SELECT max(at) FROM actions WHERE erased = ? AND community = ?"
    return db.execute(query, (account, summary.view.community or "")).fetchone()[0]
