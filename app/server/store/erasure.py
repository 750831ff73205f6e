"""Which erasures apply to a game. A prediction may be stored before its erasure is or after, with the same result."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from ....schemas.moderation import Seat
from ....streams.views.game import is_seat_number
from .redaction import Redaction, fingerprint
from .summary import Appearance, Summary, decode_summary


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


def seats_of(db: Connection, account: str, games: list[str]) -> list[Seat]:
    """By these, a store that is rebuilt knows the account in a game that has no start, or none yet."""
    query = """SELECT player, holder, min(since), max(account = ?), summary FROM appearances JOIN games USING (game)
        WHERE game = ? AND player IN (SELECT player FROM appearances WHERE game = ?2 AND +account = ?1)
        GROUP BY player, holder ORDER BY player, holder DESC"""
    seats = []
    for game in games:
        taken_over: dict[str, int] = {}
        for player, holder, since, is_theirs, summary in db.execute(query, (account, game)):
            if is_theirs:
                seats.append((_seat_key(decode_summary(summary), player), since * bool(holder), taken_over.get(player)))
            taken_over[player] = since
    return seats


def _seat_key(summary: Summary, player: str) -> str:
    """The same before and after another erasure has renamed the seat."""
    seat = next((it.seat for it in summary.redactions if it.pseudonym == player), fingerprint(player))
    return fingerprint(f"{summary.game}\n{seat}")[:32]


def names_of(db: Connection, erased: str, game: str) -> list[str]:
    rows = db.execute("SELECT account, name FROM appearances WHERE game = ? AND account IS NOT NULL", (game,))
    return [name for account, name in rows if fingerprint(account) == erased]


def _new_redactions(db: Connection, summary: Summary, appearances: Iterable[Appearance]) -> list[Redaction]:
    found: dict[tuple[str, int], Redaction] = {}
    for person in appearances:
        if any(it.holder == person.holder and it.is_seat(person.player) for it in summary.redactions):
            continue
        account, until = _erasure_of(db, summary, person)
        if until is not None and person.at <= until:
            seat, renames_seat = fingerprint(person.player), person.holder == 0 and not is_seat_number(person.player)
            # It differs from game to game, so that it links nothing. A substitute's seat may have been renamed.
            source = [summary.game, person.since if person.holder else person.player]
            pseudonym = "erased-" + fingerprint(repr(source))[:6]
            redaction = Redaction(account, seat, person.holder, renames_seat, pseudonym, until)
            found.setdefault((seat, person.holder), redaction)
    # One that renames its seat comes last, since the others know the seat by its old id.
    return sorted(found.values(), key=lambda it: it.renames_seat)


def _erasure_of(db: Connection, summary: Summary, person: Appearance) -> tuple[str, float | None]:
    """The fingerprint of their account, and when it was last erased."""
    if not summary.view.started:
        # Without the start, an id may be a namesake's, and an account may be unknown. The erasure lists its seats.
        query = "SELECT account, at FROM erased_seats WHERE seat = ?1 AND first <= ?2 AND coalesce(?2 < next, 1)"
        by_seat = db.execute(query, (_seat_key(summary, person.player), person.since)).fetchone()
        if not by_seat or summary.lacks_start:
            return by_seat or ("", None)
    account = fingerprint(person.account or "")
    return account, _erased_at(db, summary, account) if person.account else None


def _erased_at(db: Connection, summary: Summary, account: str) -> float | None:
    query = "SELECT max(at) FROM actions WHERE erased = ? AND community = ?"
    return db.execute(query, (account, summary.view.community or "")).fetchone()[0]
