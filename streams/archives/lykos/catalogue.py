"""Turns the bot's own message templates into patterns."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from ...files import DEFAULT_ENCODING
from ..source import ArchiveError

Meaning = Literal[
    "lobby", "start", "night", "day", "vote", "retract", "abstain", "sunset", "spared",
    "lynched", "killed", "died", "unmasked", "swap", "return", "over",
]  # fmt: skip
NICK = r"[\w\[\]\\^{}|`~-]{1,64}"

# By key, less any "no reveal" ending: the meaning, and what each of the template's arguments is.
_KEYS: tuple[tuple[Meaning, str, str], ...] = (
    ("lobby", "new_game", ""),
    ("start", "welcome_simple welcome_options welcome", "who"),
    ("night", "night_begin", ""),
    ("day", "sunrise", ""),
    ("vote", "player_vote impatient_vote", "who whom"),
    ("retract", "retracted_vote", "who"),
    ("abstain", "player_abstain player_meek_abstain", "who"),
    ("sunset", "sunset_vote sunset_lynch", ""),
    ("spared", "sunset village_abstain mayor_reveal totem_reveal villagers_vote villagers_lynch", ""),
    ("lynched", "day_vote_reveal day_vote lynch_reveal lynch", "who role"),
    ("killed", "death visited_victim harlot_visited_wolf protected_wolf bodyguard_protection", "who role"),
    ("killed", "bodyguard_protected_wolf guardian_angel_protected_wolf", "who role"),
    ("killed", "retribution_totem_night_death totem_death gunner_killed_wolf_overnight", "- who role"),
    ("killed", "night_death_bodyguard", "- - who"),
    ("died", "quit_reveal quit lover_suicide idle_death quit_death part_death account_death leave_death", "who role"),
    ("died", "gunner_victim_wolf_death gunner_victim_villager_death gunner_victim_villager_death_accident", "who role"),
    ("died", "gunner_suicide", "who role"),
    ("died", "assassin_success dullahan_die_success totem_desperation retribution_totem_day_death", "- who role"),
    ("died", "mad_scientist_kill mad_scientist_kill_single fquit_success", "- who role whom role2"),
    ("died", "totem_desperation_bodyguard retribution_totem_bodyguard gunner_victim_bodyguard", "- - who"),
    ("died", "gunner_overnight_fail_bodyguard dullahan_die_bodyguard assassin_fail_bodyguard", "- - who"),
    ("unmasked", "gunner_victim_role fquit_goodbye", "role"),
    ("swap", "player_swap", "who whom"),
    ("return", "player_return_nickchange", "who whom"),
    ("over", "fstop_success fool_win no_win villager_win wolf_win_equal wolf_win_greater monster_win piper_win", ""),
)
_MEANINGS: dict[str, tuple[Meaning, Sequence[str]]] = {
    key: (meaning, arguments.split()) for meaning, keys, arguments in _KEYS for key in keys.split()
}
_FIELD = re.compile(r"(\{(?:[^{}]|\{[^{}]*\})*\})")
_MIN_CLUE = 6


class Catalogue(NamedTuple):
    """Each rule has a clue: words that a line must hold before the pattern is worth trying."""

    rules: list[tuple[Meaning, str, re.Pattern[str]]]
    role_names: dict[str, str]


def read_catalogue(path: Path) -> Catalogue:
    expected = "expected lykos's messages/en.json, or a messages.json that overrides some of it"
    try:
        messages = msgspec.json.decode(path.read_text(DEFAULT_ENCODING), type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise ArchiveError(f"{path}: {error}; {expected}") from None
    templates = [
        (template, *_MEANINGS[base])
        for key, entry in messages.items()
        if (base := re.sub(r"_no_?reveal$", "", key)) in _MEANINGS
        for template in (entry if isinstance(entry, list) else [entry])
        if isinstance(template, str)
    ]
    if not templates:
        raise ArchiveError(f"{path}: no game announcement is in it; {expected}")
    # A line that reveals a role often starts as its twin does, so the longer is tried first.
    templates.sort(key=lambda entry: -len(entry[0]))
    roles = messages["_roles"] if isinstance(messages.get("_roles"), dict) else {}
    return Catalogue(
        rules=[rule for template in templates if len((rule := _rule(*template))[1]) >= _MIN_CLUE],
        role_names={str(name): role for role, names in roles.items() if isinstance(names, list) for name in names},
    )


def _rule(template: str, meaning: Meaning, arguments: Sequence[str]) -> tuple[Meaning, str, re.Pattern[str]]:
    pieces = _FIELD.split(re.sub(r"\[/?b\]", "", template).strip())
    unnamed = dict(enumerate(arguments))
    pattern = r"(?<!\S)"
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            pattern += re.escape(piece)
            continue
        index = re.match(r"\{(\d+)", piece)
        name = "-" if not index or "article" in piece else unnamed.pop(int(index[1]), "-")
        if meaning == "start" and name == "who":
            pattern += "(?P<who>.+?)"
        elif name != "-":
            pattern += rf"(?P<{name}>[\w -]{{1,40}}?)" if name.startswith("role") else rf"(?P<{name}>{NICK})"
        else:
            pattern += r"\w{1,8}" if "article" in piece else NICK if piece.endswith(":@}") else ".{0,120}?"
    return meaning, max(pieces[::2], key=len).strip(), re.compile(pattern)
