"""Takes the values that NumPy and pandas put in a record as the plain ones that they stand for."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any


def plain_fields(record: Mapping[Any, Any]) -> dict[str, Any]:
    """Leaves out what is missing, as NaN, NaT, NA or None. A missing `player` is the anonymous one."""
    fields = {
        str(name): plain
        for name, value in record.items()
        if (plain := value if type(value) is str else _plain(value)) is not None
    }
    if "player" in record:
        fields.setdefault("player", None)
    return fields


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | Decimal):
        number = float(value)
        return None if number != number else int(number) if number.is_integer() else number
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _plain(value.total_seconds())
    if isinstance(value, Mapping):
        return {str(_plain(key)): plain for key, item in value.items() if (plain := _plain(item)) is not None}
    if isinstance(value, list | tuple | set):
        # Arrow gives pandas a map as a list of pairs.
        is_map = value and all(type(item) is tuple and len(item) == 2 for item in value)
        return _plain(dict(value)) if is_map else [_plain(item) for item in value]
    if type(value).__name__ == "datetime64":
        return _plain(value.astype("datetime64[us]").item())
    return _plain(value.tolist()) if hasattr(value, "tolist") and type(value).__name__ != "longdouble" else value
