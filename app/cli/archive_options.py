"""The options with which every command reads chat archives."""

import codecs
import functools
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ...streams.archives.options import FORMAT_ALIASES, FORMATS, ReadOptions
from ...streams.files import DEFAULT_ENCODING
from .options import Command, Failure
from .output_files import OutputFile, outputs_given, refuse_overwriting

if TYPE_CHECKING:
    from ...models.base.corpus import LabelledGame
    from ...streams.archives.tally import Tally

ARCHIVE = click.Path(exists=True, allow_dash=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class NothingDone(Exception):
    """Raised inside an output's block, so that an existing file is not replaced by an empty one."""


def _names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for names in given for name in names.split(",") if name.strip()))


def _encoding(_context: click.Context, _option: click.Parameter, given: str | None) -> str:
    try:
        b"test".decode(given or DEFAULT_ENCODING, errors="replace")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{given!r} is not a text encoding, such as cp1252 or utf-16") from None
    return given if given and codecs.lookup(given).name != "utf-8" else DEFAULT_ENCODING


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


encoding_option = click.option(
    "--encoding", callback=_encoding, metavar="NAME", help="Such as cp1252 or utf-16.  [default: UTF-8]"
)
_OPTIONS = (
    click.option(
        "--format",
        type=_choice(*FORMATS, *FORMAT_ALIASES),
        metavar="FORMAT",
        help=f"One of {', '.join(FORMATS)}.  [default: recognised]",
    ),
    encoding_option,
    click.option("--player-column", metavar="NAME", help="A table's column of speakers."),
    click.option("--text-column", metavar="NAME", help="A table's column of messages."),
    click.option("--game-column", metavar="NAME", help="A table's column of games; join several with commas."),
    click.option("--time-column", metavar="NAME", help="A table's column of times."),
    click.option("--dates", type=_choice("day-first", "month-first"), help="How to read a date such as 03/04/2025."),
    click.option(
        "--public",
        multiple=True,
        callback=_names,
        metavar="NAME",
        help="A channel that every player could read; may be repeated, or be a pattern such as 'room-*'.",
    ),
    click.option("--kind", type=_choice("werewolf", "restaurant", "chat"), help="For games that do not say."),
    click.option(
        "--players",
        "--roster",
        multiple=True,
        callback=_names,
        metavar="A,B,C",
        help="The roster. Other speakers, such as a host, are never suspects.",
    ),
    click.option("--wolves", type=click.IntRange(0, 200), metavar="N", help="The size of the hidden team."),
    click.option("--teams", type=_FILE, help="A table of true teams: player, team, and perhaps game."),
    click.option("--acts", type=_FILE, help="A table of true acts: act, and line, seq or text."),
    click.option("--bot", "bots", multiple=True, metavar="NICK", help="The Werewolf bot in an IRC log."),
    click.option("--relay", "relays", multiple=True, metavar="NICK", help="A bot that relays other people into IRC."),
    click.option("--catalogue", "catalogues", multiple=True, type=_FILE, help="The bot's messages/en.json."),
)


left_out_option = click.option(
    "--left-out",
    type=OutputFile(made_of=("fate",), allow_dash=True),
    help="List every skipped and rejected line in this JSON Lines file.",
)


def archive_options(command: Command) -> Command:
    """Adds the options that say how to read archives, and passes them as `reading`. Guards the outputs."""

    @functools.wraps(command)
    def with_reading(**options: Any) -> Any:
        reading = ReadOptions(**{field.name: options.pop(field.name) for field in fields(ReadOptions)})
        refuse_overwriting(reading)
        return command(reading=reading, **options)

    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(_OPTIONS), with_reading)


@contextmanager
def clear_failures() -> Iterator[None]:
    """Turns what stops a command that reads archives into a message, and lets it clean up after SIGTERM."""
    import sqlite3

    from ...streams.archives.source import ArchiveError
    from ...streams.tables import TableError

    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as `| head` expects
    except (ArchiveError, TableError) as error:
        raise Failure(_printable(error)) from None
    except OSError as error:
        raise Failure(_printable(f"{error.filename}: {error.strerror}" if error.filename else error)) from None
    except sqlite3.Error as error:
        raise Failure(f"the temporary folder cannot be written: {error}; set TMPDIR to one with room") from None
    finally:
        signal.signal(signal.SIGTERM, before)


def conclude(tally: "Tally", count: int, verb: str) -> NoReturn:
    """Prints the summary, and exits: 0 if all was read, 1 if some was rejected, 2 if nothing could be done."""
    from ..terminal.reading import say_summary

    if tally.events or tally.rejected or tally.skipped:
        say_summary(tally, f"{count:,} {verb}")
    raise click.exceptions.Exit(2 if not count else 0 if tally.clean else 1)


def _printable(problem: object) -> str:
    from .printing import visible

    return visible(str(problem))


def read_labelled_games(paths: Sequence[Path], reading: ReadOptions) -> "list[LabelledGame]":
    """The games in archives of any format, with their teams and acts. Any rejected line stops the command."""
    from ...streams.archives.labelled import labelled_games
    from ...streams.archives.reading import Archives
    from ...streams.corpora import CorpusError
    from ..terminal.reading import counted, reporting_tally, say_summary

    with clear_failures(), reporting_tally() as tally:
        try:
            games = labelled_games(Archives(paths, reading, tally, outputs_given()))
        except CorpusError as error:
            raise Failure(_printable(error)) from None
    say_summary(tally, counted(len(games), "game"))
    if not tally.clean:
        raise Failure("some of the input was rejected; correct it, or keep the rest with `tellstream convert`")
    return games
