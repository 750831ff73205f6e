"""Which team a role plays for."""

from collections import Counter
from collections.abc import Iterable

from msgspec import UNSET, UnsetType

from ...schemas.events import MAX_PLAYERS, RoleSetup, Setup, Team

_NAMES: dict[Team, str] = {
    "wolf": (
        "wolf, werewolf, alpha wolf, tough wolf, wolf cub, wolf gunner, wolf mystic, wolf shaman, werecrow, "
        "werekitten, doomsayer, fallen angel, cult leader, cultist, hag, minion, sorcerer, traitor, warlock, "
        "possessed, wolfteam, wolf team, wolfteam player, wolf teammate, mafia, mafioso, godfather, goon, scum, "
        "evil, spy, impostor, imposter, fascist"
    ),
    "village": (
        "village, villager, village member, village drunk, seer, oracle, augur, detective, investigator, prophet, "
        "mystic, insomniac, harlot, guardian angel, bodyguard, doctor, priest, shaman, hunter, vigilante, "
        "mad scientist, matchmaker, clone, lycan, wild child, amnesiac, time lord, vengeful ghost, medium, "
        "freemason, mason, witch, cop, town, townie, civilian, bystander, innocent, human, good, resistance, "
        "crewmate, liberal"
    ),
    "other": (
        "other, neutral, neutral player, third party, vampire, thrall, crazed shaman, dullahan, jester, turncoat, "
        "master of teleportation, demoniac, fool, monster, piper, succubus, tanner, fox, serial killer"
    ),
}
ROLE_NAMES = tuple(role for roles in _NAMES.values() for role in roles.split(", "))
TEAM_WORDS = (
    *("wolfteam", "wolf team", "wolfteam player", "wolf teammate"),
    *("village", "village member", "neutral", "neutral player"),
)
"""What lykos shows in place of a role, in a game that reveals only teams."""
SECONDARY_ROLES = (
    *("assassin", "blessed", "blessed villager", "cursed", "cursed villager"),
    *("gunner", "mayor", "sharpshooter", "lover"),
)
"""These are held on top of a main role, so they do not settle the team."""

_IRREGULAR = {"wolf": "wolves", "child": "children", "succubus": "succubi", "spy": "spies", "master of": "masters of"}


def plural(role: str) -> str:
    for one, many in _IRREGULAR.items():
        if role.endswith(one) or (" " in one and role.startswith(one)):
            return role.replace(one, many)
    return f"{role}s"


TEAM_OF_ROLE: dict[str, Team] = {
    name: team for team, roles in _NAMES.items() for role in roles.split(", ") for name in (role, plural(role))
}


def setup_of(roles: Iterable[str]) -> Setup | UnsetType:
    """How many have each role, in an order that does not tell who. Nothing, if a role's team is not known."""
    counts = Counter(sorted(role.lower() for role in roles))
    if not counts or counts.total() > MAX_PLAYERS or not TEAM_OF_ROLE.keys() >= counts.keys():
        return UNSET
    return {role: RoleSetup(team=TEAM_OF_ROLE[role], count=count) for role, count in counts.items()}
