"""The user's tables of true teams and acts, and which of their rows were used."""

from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path

from ...schemas.events import ACTS, MAX_ID_LENGTH, Act, Message, Team
from ...schemas.roles import roles_of
from ..tables import Row, Table, open_table
from .columns import GAME_NAMES, PLAYER_NAMES, TEXT_NAMES
from .options import ReadOptions
from .people import name_key
from .roles import TEAM_OF_ROLE
from .tally import Tally

_TEAM_NAMES = ("team", "side", "alignment", "faction", "role")
_WOLF_NAMES = ("is wolf", "wolf", "werewolf", "is werewolf", "mafia")
_ACT_NAMES = ("act", "speech act", "dialogue act", "label", "code")
_NUMBERINGS = ("seq", "n", "line")
_IS_WOLF: dict[str, Team] = dict.fromkeys(("1", "yes", "true", "x"), "wolf")
_IS_WOLF |= dict.fromkeys(("0", "no", "false", ""), "village")
_ACT_NAMED: dict[str, Act] = {act: act for act in ACTS}


class _Answers:
    def __init__(self, path: Path, tally: Tally) -> None:
        self._file = str(path)
        self._tally = tally
        self._unused: dict[int, Row] = {}

    def _reject(self, row: Row, reason: str) -> None:
        self._tally.reject(self._file, row.line, reason, ",".join(row.cells).encode())

    def _reject_unused(self, reason: str) -> None:
        for row in self._unused.values():
            self._reject(row, reason)


def _game_column(table: Table, options: ReadOptions) -> int | None:
    return table.find(*filter(None, [options.game_column]), *GAME_NAMES)


def _key_at(row: Row, place: int | None) -> str:
    return "" if place is None else name_key(row.cells[place])


class Teams(_Answers):
    """A row with no game is about every game."""

    def __init__(self, path: Path, options: ReadOptions, tally: Tally) -> None:
        super().__init__(path, tally)
        self._rows: dict[tuple[str, str], tuple[Team, list[int]]] = {}
        with open_table(path, (*PLAYER_NAMES, *_TEAM_NAMES, *_WOLF_NAMES), options.encoding) as table:
            player = table.index(*filter(None, [options.player_column]), *PLAYER_NAMES)
            yes_or_no = None if table.find(*_TEAM_NAMES) is not None else table.find(*_WOLF_NAMES)
            column, names = (table.index(*_TEAM_NAMES), TEAM_OF_ROLE) if yes_or_no is None else (yes_or_no, _IS_WOLF)
            game = _game_column(table, options)
            for row in table.rows(self._reject):
                name = _key_at(row, column)
                if not (
                    team := names.get(name) or (yes_or_no is None and roles_of(None).team_of(name[:MAX_ID_LENGTH]))
                ):
                    self._reject(row, "the team must be wolf, village or other, or a well-known role")
                    continue
                first, lines = self._rows.setdefault((_key_at(row, game), _key_at(row, player)), (team, []))
                if team != first:
                    self._reject(row, f"line {lines[0]} gives this player another team")
                    continue
                lines.append(row.line)
                self._unused[row.line] = row
        self._only_wolves = all(team == "wolf" for team, _ in self._rows.values()) and not tally.rejected

    def of(self, game: str, players: Iterable[str]) -> dict[str, Team]:
        """If the table lists only wolves, the other players of their games are the village."""
        teams: dict[str, Team] = {}
        others: dict[str, Team] = {}
        for player in players:
            key = name_key(player)
            if found := self._rows.get((name_key(game), key)) or self._rows.get(("", key)):
                teams[player], lines = found
                for line in lines:
                    self._unused.pop(line, None)
            else:
                others[player] = "village"
        if teams and others:
            fate = "are taken to be the village" if self._only_wolves else "have no team"
            self._tally.note(self._file, None, f"players whom the table does not list {fate}")
        return teams | others if teams and self._only_wolves else teams

    def report_unmatched(self) -> None:
        self._reject_unused("the row matches no player; check the game's id, and add a silent player to --players")


class Acts(_Answers):
    """A row names its message by `seq`, `n`, `line` or text, the first of these that it has."""

    def __init__(self, path: Path, options: ReadOptions, tally: Tally) -> None:
        super().__init__(path, tally)
        self._rows: dict[tuple[str, ...], deque[tuple[int, Act]]] = defaultdict(deque)
        texts = (*filter(None, [options.text_column]), *TEXT_NAMES)
        with open_table(path, (*_ACT_NAMES, *_NUMBERINGS, *texts), options.encoding) as table:
            act_column = table.index(*_ACT_NAMES)
            table.index(*_NUMBERINGS, *texts)
            places = {name: table.find(name) for name in _NUMBERINGS} | {"text": table.find(*texts)}
            # A line number is narrowed by its file, and a text by its speaker.
            self._narrowing = {"line": table.find("file"), "text": table.find(*PLAYER_NAMES)}
            self._game = _game_column(table, options)
            event_type = table.find("type")
            for row in table.rows(self._reject):
                # A table of predictions also has the labels that its run was given, and they name no message.
                if _key_at(row, event_type) == "label":
                    continue
                if act := _ACT_NAMED.get(_key_at(row, act_column)):
                    by = next((name for name, place in places.items() if _key_at(row, place)), "text")
                    within = Path(_key_at(row, self._narrowing.get(by))).name
                    self._rows[_key_at(row, self._game), by, within, _key_at(row, places[by])].append((row.line, act))
                    self._unused[row.line] = row
                elif row.cells[act_column]:
                    self._reject(row, f"the act must be one of {', '.join(ACTS)}")
        self._used_by = sorted({by for _, by, _, _ in self._rows})

    def of(self, message: Message, n: int, file: Path, line: int) -> Act | None:
        """Each row is used once, so that rows with the same text go to those messages in order."""
        game = "" if self._game is None else name_key(message.game)
        values = {"seq": message.seq, "n": n, "line": line, "text": message.text}
        for by in self._used_by:
            within = "" if self._narrowing.get(by) is None else file.name if by == "line" else message.player or ""
            if rows := self._rows.get((game, by, Path(name_key(within)).name, name_key(str(values[by])))):
                row_line, act = rows.popleft()
                del self._unused[row_line]
                return act
        return None

    def report_unmatched(self) -> None:
        self._reject_unused("the row matches no public message, or one that has its act already")
