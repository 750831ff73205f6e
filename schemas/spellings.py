"""The other ways in which a server may spell an event: integers for ids, synonyms, any letter case, and nulls.

It follows the types in `events.py`, so a new field needs nothing here.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, get_args

from msgspec import ValidationError, convert, inspect

from .events import OR_INTEGER, Event, Setup

Respeller = Callable[[Any], Any]
TYPES: dict[str, type] = {str(kind.__struct_config__.tag): kind for kind in get_args(Event)}

_TEAMS = {
    "wolf": "wolves werewolf werewolves wolfteam mafia scum evil coven impostor impostors imposter traitor traitors",
    "village": "villager villagers town townie townsfolk good innocent innocents civilian civilians crew crewmate",
    "other": "neutral jester tanner fool third_party independent solo serial_killer survivor",
}
_CAUSES = {
    "vote": "voted voted_out votes lynch lynched lynching hang hanged hung execution executed eject ejected exiled day",
    "night": "night_kill nightkill nk kill killed murder murdered attack attacked eaten",
    "other": "modkill mod_kill modkilled quit left leave idle timeout disconnect disconnected kicked suicide shot",
}
_PHASES = {"day": "daytime morning dawn", "night": "nighttime"}
# By the values that a field allows, since "night" and "other" mean different things in different fields.
_SYNONYMS = {
    frozenset(table): {word: value for value, words in table.items() for word in words.split()}
    for table in (_TEAMS, _CAUSES, _PHASES)
}


def respelled(fields: Any) -> dict[str, Any]:
    """A decoded JSON value as the types spell it. Raises `ValidationError` for a word that is none of those allowed."""
    if not isinstance(fields, dict):
        raise ValidationError("the event is not a JSON object")
    kind = "message" if fields.get("type") is None else fields["type"]
    if not (isinstance(kind, str) and kind in TYPES):
        raise ValidationError(f"`type` takes {', '.join(TYPES)}; got {kind!r:.40}")
    return _respeller_of(kind)(fields) | {"type": kind}


@cache
def _respeller_of(kind: str) -> Respeller:
    return _respeller(inspect.type_info(TYPES[kind]), kind) or dict


def _respeller(expected: inspect.Type, field: str) -> Respeller | None:
    """None for a type that has only one spelling."""
    match expected:
        case inspect.Metadata(extra_json_schema=marks):
            return _as_text if OR_INTEGER in (marks or ()) else _respeller(expected.type, field)
        case inspect.UnionType():
            return next(filter(None, (_respeller(option, field) for option in expected.types)), None)
        case inspect.LiteralType():
            return partial(_as_allowed, expected.values, field)
        case inspect.ListType() if each := _respeller(expected.item_type, field):
            return lambda it: list(map(each, it)) if isinstance(it, list) else it
        case inspect.DictType() if each := _respeller(expected.value_type, field):
            return partial(_as_dict, each, field)
        case inspect.StructType():
            parts = [(part, found) for part in expected.fields if (found := _respeller(part.type, part.name))]
            return partial(_as_struct, parts)
    return None


def _as_dict(respell: Respeller, field: str, entries: Any) -> Any:
    """msgspec's own errors would not say which entry is wrong."""
    for key, value in entries.items() if isinstance(entries, dict) else ():
        try:
            entries[key] = respell(value)
            if field == "setup":
                convert({key: entries[key]}, Setup)
        except ValidationError as error:
            reason = str(error).replace("`$[...].", "`").replace("`$[...]`", "`count`")
            raise ValidationError(f"`{field}` entry {key!r:.70}: {reason}") from None
    return entries


def _as_struct(parts: list[tuple[inspect.Field, Respeller]], fields: Any) -> Any:
    for part, respell in parts if isinstance(fields, dict) else ():
        if fields.get(part.name) is not None:
            fields[part.name] = respell(fields[part.name])
        elif isinstance(part.default, str):
            fields[part.name] = part.default
    return fields


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _as_allowed(allowed: tuple[Any, ...], field: str, value: Any) -> str:
    word = "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else ""
    if (word := _SYNONYMS.get(frozenset(allowed), {}).get(word, word)) not in allowed:
        raise ValidationError(f"`{field}` takes {', '.join(allowed)}; got {value!r:.40}")
    return word
