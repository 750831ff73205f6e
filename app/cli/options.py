"""Options and errors that several commands share."""

import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.analyzer.expiry import DAY, HOUR, Expiry

if TYPE_CHECKING:
    from ...models.base.model import Model

Command = Callable[..., Any]
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_UNITS = {"s": 1.0, "m": 60.0, "h": HOUR, "d": DAY}


class Failure(click.ClickException):
    """Nothing could be done."""

    exit_code = 2


class Duration(click.ParamType):
    """Seconds, from text such as 90s, 15m, 2h or 14d."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is not a duration such as 90s, 15m, 2h or 14d", param, ctx)
        return float(match[1]) * _UNITS[match[2] or "s"]

    @staticmethod
    def spell(seconds: float) -> str:
        unit = next(unit for unit, size in reversed(_UNITS.items()) if seconds % size == 0 or unit == "s")
        return f"{seconds / _UNITS[unit]:g}{unit}"


def model_options(command: Command) -> Command:
    """Adds --model, --coder, --profile-model and --policy, and passes the `model` that they add up to."""

    @click.option("--model", "folder", type=FOLDER, help="A folder from `tellstream train`.  [default: shipped model]")
    @click.option("--coder", "coders", multiple=True, metavar="NAME=DIR", help="A coder from `tellstream code train`.")
    @click.option("--profile-model", "profile", type=FOLDER, help="A folder from `tellstream oneshot train`.")
    @click.option("--policy", type=_FILE, help="A TOML file of thresholds for flags, and words to flag or allow.")
    @functools.wraps(command)
    def with_model(
        folder: Path | None, coders: tuple[str, ...], profile: Path | None, policy: Path | None, **options: Any
    ) -> Any:
        return command(model=_load_model(folder, coders, profile, policy), **options)

    return with_model


def _load_model(folder: Path | None, coders: tuple[str, ...], profile: Path | None, policy: Path | None) -> "Model":
    from ...models.analyzer.engine import Engine
    from ...models.base.model import Model
    from ...models.harm.policy import with_policy
    from ...models.studies.coding.component import Codes
    from ...models.studies.oneshot.component import Profiles

    try:
        model = Model.load(folder) if folder else Model.shipped()
        for coder in coders:
            name, _, path = coder.partition("=")
            if not (re.fullmatch(r"\w[\w.-]*", name) and path):
                raise Failure(f"--coder takes NAME=DIR, with letters and digits in the name; got {coder!r}")
            model = model.with_folder(f"{Codes.name}/{name}", Model.load(path).parts)
        if profile:
            model = model.with_folder(Profiles.name, Model.load(profile).parts)
        if policy:
            model = with_policy(model, policy)
        # Unpacked now, so that a damaged model stops the command before it reads any event.
        engine = model.derived(Engine)
        if profile:
            _ = engine.component(Profiles).profiler
    except ValueError as error:
        raise Failure(str(error)) from None
    return model


def expiry_options(command: Command) -> Command:
    """Adds the three expiry times, and passes them as `expiry`."""

    def duration(flag: str, default: float, meaning: str) -> Callable[[Command], Command]:
        return click.option(flag, type=Duration(), default=Duration.spell(default), help=meaning)

    @duration("--expire-ended", Expiry.ended, "Expire an ended game this long after its last event.")
    @duration("--expire-idle", Expiry.idle, "Expire an unfinished game this long after its last event.")
    @duration("--keep-marker", Expiry.marker, "Reject an expired game's events for this long.")
    @functools.wraps(command)
    def with_expiry(expire_ended: float, expire_idle: float, keep_marker: float, **options: Any) -> Any:
        return command(expiry=Expiry(expire_ended, expire_idle, keep_marker), **options)

    return with_expiry


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
