"""The formats that are read a line at a time, each as a row of patterns. `line_reader` applies them."""

from dataclasses import dataclass
from enum import Enum, auto

from .times import NUMBERED_DATE, STAMP


class LineKind(Enum):
    """What a line is. In a rule, a string in place of one of these is the reason for skipping the line."""

    SAID = auto()
    """Has the groups `name` and `text`, and perhaps `mode`, `stamp`, `channel` and `to`."""
    ACTED = auto()
    ESCAPED = auto()
    """Said, with HTML's entities."""
    RENAMED = auto()
    """Has `old` and `new`."""
    MAYBE_RENAMED = auto()
    """A player could have typed it with /me."""
    DATED = auto()
    """Has `day`, and perhaps `year`."""
    MORE = auto()
    """Goes on with the message above."""
    QUOTE = auto()
    """The rest of the message is somebody else's words."""
    END = auto()
    """The rest of the message is not text."""
    LOST = auto()
    """Looks like talk, but cannot be read."""


Rules = tuple[tuple[LineKind | str, str], ...]


@dataclass(frozen=True)
class LineFormat:
    """The first rule that fits a line decides: of `stamped`, from where `stamp` ends, or else of `bare`.

    `sign` must be found in the file's name and head, joined by a line break. `title` and `private` are looked for
    there too. `noise` is cut from lines that are not ASCII, except for its first group.
    """

    expected: str
    sign: str
    stamp: str
    stamped: Rules
    bare: Rules
    noise: str = ""
    title: str = ""
    private: str = ""
    newest_first_too: bool = False


UNKNOWN = "line of an unknown kind"
NO_TEXT = "message with no text"
_CLIENT = "client's line, such as a join or a mode"
_SYSTEM = "system message"
_PRIVATE = "notice or private message"
_TEXT = r"(?P<text>.*)"
_DATE_AND_CLOCK = rf"(?:{NUMBERED_DATE}|\d\d?[ -]\w{{3,9}}\.?[ -]\d{{2,4}})[^\]\d]{{1,16}}\d\d?[:.]\d\d(?:[:.]\d\d)?"

_MODES = r"(?P<mode>[~&@%+!\u2022 ]{0,20}+)"
_NICK = r"[\w\[\]\\^{}|`][\w\[\]\\^{}|`.@/-]{0,63}"
_NICK_WORD = r"[^\s<>:!]{1,64}+"
_HOST = r"(?::(?P<channel>[^\s>]*+)|![^\s>]*+)?\s{0,20}>"
_MARK = r"\s*+(?:-!-|\*\*\*|--++|-=-|===|-@-|=!=|-->|<--|<->)\s++"
_RENAMED = r"[~&@%+]?(?P<old>\S{1,64}) (?:\(\S+\) )?(?:is now known as|changed nickname to) (?P<new>\S{1,64})$"
_ACTED = rf"{_MODES}(?P<name>\S+) {_TEXT}"
_STAR = r"\s?\*[ \t]"
# HexChat and mIRC mark these as they mark /me.
_STARRED_SYSTEM = (
    r"\S+ [(\[][^\s@]+@\S+[)\]]|\S+ (?:has quit(?: IRC)?(?: \(.*)?$|Quit \(|has (?:joined|left) [#&]|sets mode"
    r"|(?:gives|removes) (?:voice|channel)|(?:sets|removes) ban|was kicked by|has kicked \S+ from|changes topic to"
    r"|has changed the topic)|(?:Now talking|Topic (?:for|is|set)|Set by|Joins:|Parts:|Quits:|Disconnected|Loaded log"
    r"|You have left|Attempting to rejoin|Rejoined channel|Channel \S+ (?:modes|created|url)|Retrieving )"
)
_SESSION = r"(?:--- (?=\w)|\*{3,4} |Session (?:Start|Time|Ident|Close)|(?:Start|End) of \S+ buffer)"
_SESSION_DATE = r"\b(?P<day>[A-Z][a-z]{2} +\d\d?)(?: [\d:]{8})? (?P<year>\d{4})"
_IRC_RENAMES: Rules = (
    (
        LineKind.MAYBE_RENAMED,
        r"\s*+(?:-!-|--|\*{1,3})\s(?:You(?: are|'re) now known as|Your nick is now) (?P<old>)(?P<new>\S{1,64})$",
    ),
    (LineKind.RENAMED, _MARK + _RENAMED),
    (LineKind.MAYBE_RENAMED, _STAR + _RENAMED),
)
_IRC_MARKED: Rules = (
    (LineKind.ESCAPED, rf"\s*+&lt;{_MODES}(?P<name>[^\s&]{{1,64}})&gt;{_TEXT}"),
    (_CLIENT, _MARK),
    (LineKind.ACTED, rf"\s*+-\*- {_ACTED}"),
    (_CLIENT, rf"{_STAR}[~&@%+ ]{{0,20}}(?:{_STARRED_SYSTEM})"),
    (LineKind.ACTED, _STAR + _ACTED),
    (LineKind.ACTED, rf"\s*+\[(?P<name>{_NICK_WORD})![^\s\]]*+\] ACTION {_TEXT}"),
    (_PRIVATE, r"\s*+(?:-\S+-\s|\*\S+\*\s|>\S+<\s|\[[^\s(!]++[(!][^\s\]]*+\]\s|-> [*-]\S+[*-]\s)"),
)
IRC = LineFormat(
    expected="an irssi, WeeChat, ZNC, HexChat, mIRC, Eggdrop or dircproxy log, with lines such as `12:30 <ana> hello`",
    sign="",
    stamp=rf"@?{STAMP}",
    stamped=(
        (LineKind.SAID, rf"\s*+<(?!--|->){_MODES}(?P<name>{_NICK_WORD}(?: {_NICK_WORD}){{0,4}}){_HOST}{_TEXT}"),
        (LineKind.SAID, rf" *\t{_MODES}(?P<name>{_NICK}|\*\*\*|\*\w+)(?:\t|$){_TEXT}"),
        # irssi and WeeChat put an extra space before the star of a /me, and never use it for anything else.
        (LineKind.ACTED, rf"\s{{2,}}+\*[ \t]{_ACTED}"),
        *_IRC_RENAMES,
        (LineKind.DATED, rf" --- (?:Day changed )?\w{{3}} {_SESSION_DATE}$"),
        *_IRC_MARKED,
        (LineKind.ACTED, rf" Action: {_ACTED}"),
        (LineKind.RENAMED, r" Nick change: (?P<old>\S{1,64}) -> (?P<new>\S{1,64})$"),
        (
            _CLIENT,
            r" *\t|\s*+\*| \S+ \([^\s@]+@\S+\) | \S+ kicked from | #\S+: mode | Topic changed on | Last message ",
        ),
        (LineKind.LOST, rf"\s*+[~&@%+]?{_NICK}(?::| \|) +\S|.{{0,80}}<{_NICK}> "),
        (UNKNOWN, ""),
    ),
    bare=(
        (LineKind.SAID, rf"\s*+<(?!--|->){_MODES}(?P<name>{_NICK_WORD}){_HOST}{_TEXT}"),
        *_IRC_RENAMES,
        (LineKind.DATED, rf"{_SESSION}.{{0,80}}?{_SESSION_DATE}"),
        (_CLIENT, rf"{_SESSION}|```|[-= ]++$"),
        *_IRC_MARKED,
    ),
)

_WHATSAPP_NAME = r"(?:~ )?(?P<name>[^\s:\"\u201c]{1,40}+(?: [^\s:\"\u201c]{1,40}+){0,5}):(?: |$)"
_NOT_TYPED = (
    r"<\w+ [\w ]+>|<attached: .*|[\w-]++\.\w{3,4} \([\w ]+\)|null"
    r"|(?:This message was deleted|You deleted this message)\.?"
)
_UNEDITED = r"(?P<text>.*(?= <This message was edited>$)|.*)"
_TWITCH_TAGS = (
    r"(?:@(?=\S*tmi-sent-ts=(?P<stamp>\d+)|)(?=\S*;reply-parent-user-login=(?P<to>\w+)|)\S*+ )?:(?P<name>[^\s!]{1,64})!"
)
_TWITCH: Rules = (
    (LineKind.SAID, rf"{_TWITCH_TAGS}\S*+ PRIVMSG #(?P<channel>\S{{1,100}}) :?(?:\x01ACTION )?(?P<text>[^\x01]*)"),
    (_PRIVATE, r"(?:@\S*+ )?:\S*+ (?:PRIVMSG|WHISPER|NOTICE) "),
    (_SYSTEM, r"(?:@\S*+ )?(?::\S*+ (?:[A-Z]{3,}|\d{3})\b|P[IO]NG\b)|$"),
)
_MINECRAFT_CHAT = r"(?:\[System\] )?(?:\[CHAT\] )?(?:\[Not Secure\] |\[Modified\] )?"
_AFTER_CHAT_THREAD = "|".join(rf"(?<=Chat Thread - #\d{{{digits}}}/INFO\]: )" for digits in range(1, 6))
_PLAYER = r"~?(?P<name>[.*]?\w{1,32})"
_RANKS = r"(?:\[[^\]]{1,30}\] ?){0,3}"

LINE_FORMATS = {
    "discord-text": LineFormat(
        expected="DiscordChatExporter's text, with `Guild:` at the top",
        sign=r"\A.*\n\s*={20,}\s+Guild: ",
        stamp=rf"\[(?P<stamp>{_DATE_AND_CLOCK}[^\]]{{0,16}})\] ",
        stamped=((LineKind.SAID, r"(?P<name>.{1,100}?)(?: \(pinned\))?$(?P<text>)"),),
        bare=(
            (LineKind.END, r"\{(?:Attachments|Embed|Components|Stickers|Reactions)\}$|={62}$|Originally sent: "),
            (LineKind.END, r"(?:Pinned a message|Joined the server|Started a thread|Started a call that lasted .*)\.$"),
            (LineKind.QUOTE, r"\{Forwarded Message\}$"),
            (LineKind.MORE, _TEXT),
        ),
        title=r"(?m)^Channel: (.*)",
        private=r"\A.*\n\s*=+\s+Guild: Direct Messages",
        newest_first_too=True,
    ),
    "whatsapp": LineFormat(
        expected="WhatsApp's exported chat, with lines such as `14/03/2026, 21:05 - Ana: hello`",
        sign=(
            r"\A.*(?:(?i:whatsapp)|_chat\b)|\u200e|<Media omitted>|\A.*\n\[\d\d?[/.]\d\d?[/.]\d{2,4}(?:,| klo) "
            rf"|\A.*\n(?!\d{{4}}-){_DATE_AND_CLOCK}.{{0,16}} [-\u2013] "
        ),
        stamp=rf"(\[)?(?P<stamp>{_DATE_AND_CLOCK}[^\]\d:-]{{0,16}}?)(?(1)\] | [-\u2013] )",
        stamped=(
            (LineKind.SAID, rf"{_WHATSAPP_NAME}(?:(?:{_NOT_TYPED})$)?{_UNEDITED}"),
            (_SYSTEM, ""),
        ),
        bare=((LineKind.MORE, _UNEDITED),),
        # On an iPhone, a left-to-right mark comes before whatever the app itself wrote, in any language.
        noise=r"^(\u200e?\[[^\]]*+\] [^:]*+: )\u200e.*|\u200e(?:<[^<>]{1,200}>|\w+ omitted)$",
    ),
    "minecraft": LineFormat(
        expected="a Minecraft log, with lines such as `[21:05:10] [Server thread/INFO]: <Ana> hello`",
        sign=r"(?m)^(?:\[[^\]\n]{8,30}\] \[[^\]\n]{1,80}/INFO\]|\[[\d:]{8} INFO\]:|[\d: -]{19} \[INFO\] (?:<|Start))",
        stamp=(
            r"\[?(?P<stamp>(?:\d\d\w{3,5}\.?\d{4} |[\d-]{10} )?\d\d:\d\d:\d\d)(?:\.\d{3})?"
            r"(?:\] \[[^\]]{1,80}/| \[?)[A-Z]{4,7}\](?: \[[^\]]{1,100}\](?=:))?:? "
        ),
        stamped=(
            (LineKind.SAID, rf"{_MINECRAFT_CHAT}{_RANKS}<{_RANKS}{_PLAYER}> {_TEXT}"),
            (LineKind.ACTED, rf"{_MINECRAFT_CHAT}\* {_PLAYER} {_TEXT}"),
            # Chat plugins have layouts of their own, so their lines are known by the thread that wrote them.
            (LineKind.SAID, rf"(?:{_AFTER_CHAT_THREAD}){_MINECRAFT_CHAT}{_RANKS}{_PLAYER}(?::| \xbb| >>?) {_TEXT}"),
            (LineKind.LOST, r"\[Not Secure\] (?!\[\w+\] )"),
            ("server's line", ""),
        ),
        bare=(("server's line", ""),),
        noise=r"()\xa7[0-9a-fk-orx]",
    ),
    "twitch": LineFormat(
        expected="raw IRC, as Twitch sends it, with lines such as `:ana!ana@host PRIVMSG #den :hello`",
        sign=r"(?m)^[^<\n]{0,40}(?:@\S*+ )?:[^\s!]{1,64}!\S{1,200} PRIVMSG #",
        stamp=rf"{STAMP}\s*+(?:[-\u2014>]\s++)?",
        stamped=_TWITCH,
        bare=_TWITCH,
    ),
    "chatterino": LineFormat(
        expected="Chatterino's log, with `# Start logging at` at the top",
        sign=r"(?m)^\S{0,12}#\sStart\slogging\sat\s",
        stamp=r"(?:#\w+ )?\[(?P<stamp>\d\d?:\d\d[^\]]{0,10})\] ",
        stamped=(
            # A name in another script comes before the login name.
            (LineKind.SAID, rf" ?(?:\S{{0,25}}[^\x00-\x7f]\S{{0,25}} )?(?P<name>\w{{1,25}}): {_TEXT}"),
            (_SYSTEM, ""),
        ),
        bare=((LineKind.DATED, r"# Start logging at (?P<day>[\d-]{10})"), (_CLIENT, "# ")),
    ),
}
