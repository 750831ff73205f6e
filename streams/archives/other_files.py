"""Says what a file looks like, when it is no chat archive, so that it is refused and not misread."""

import re
from textwrap import dedent

from .source import Source

_SETTINGS = (
    "name|version|description|id|type|kind|url|port|path|licen[cs]e|image|enabled|debug|title|value|password|language"
    "|from|to|cc|subject|date|received|reply-to|return-path|accept|generator|tag|classifier|summary|keywords"
    r"|(?:content|x|requires|provides|project)-[\w-]+|[\w-]{0,30}(?:version|-id)|\w+(?:\.\w+){2,9}"
)
# What it is, the share of the first lines that must fit, and the pattern.
_KINDS = (
    ("Discord's HTML export; export the channel as JSON", 0, r"(?s)\A\s*<(?:!doctype|html).*chatlog"),
    ("Telegram's HTML export; export the chat as JSON", 0, r"(?s)\A\s*<(?:!doctype|html).*class=\"page_wrap\""),
    (
        "a web page or XML; export the chat as JSON, CSV or text",
        0,
        r"\A\s*<(?:!doctype|html|\?xml|head|body|div|table)\b",
    ),
    ("a PDF; save the chat as text", 0, r"\A%PDF"),
    ("rich text; save it as plain text", 0, r"\A\{\\rtf"),
    ("a binary file", 0, r"\A(?s:.{0,1000}?)[\x00-\x01\x05-\x06\x1a](?s:.{0,1000}?)[\x00\ufffd]"),
    ("JSON under a comment or a code fence; remove that", 0, r'\A\s*(?:```|//|#).*\s+[\[{]\s*["{]'),
    ("subtitles", 0.1, r"^[\d:.,]{8,12} --> [\d:.,]{8,12}"),
    ("a web page or XML; export the chat as JSON, CSV or text", 0.4, r"^\s*<(\w++)[^<>\n]*+>.*</\1>\s*$|^\s*</\w+>"),
    ("a stylesheet or a program", 0.4, r"(?:[{};]|\):)[ \t]*$|^[ \t]*(?:import|from \S+ import|def|class|return) "),
    (
        "a program's log",
        0.4,
        r"^[^a-z\n]{0,40}?(?:\[[^\]\n]{0,60}\] )?"
        r"\b(?:(?-i:TRACE|DEBUG|NOTICE|FATAL|CRITICAL)|info|warn(?:ing)?|error)\b[\]:| ]"
        r"|^\w{3} [ \d]\d [\d:]{8} \S+ [\w./-]+(?:\[\d+\])?: |^[\d.]{7,15} \S+ \S+ \[|^\[[ \d]+\.\d{6}\] ",
    ),
    (
        "a settings file, or the headers of a mail",
        0.5,
        rf"^[ \t-]*+(?:{_SETTINGS}): |^[ \t]*+[\w.-]+(?::[ \t]*$| ?= ?\S)",
    ),
    ("a settings file", 0.3, r"^[ \t]*+[\w.-]+:[ \t]*\n[ \t]++(?:- )?[\w.-]+:\s|^[ \t]++(?:- )?[\w.-]+: \S+$"),
)


def looks_like(source: Source) -> str | None:
    lines = dedent("".join(line[:2000].rstrip("\n") + "\n" for line in source.head_lines))
    for kind, share, pattern in _KINDS:
        if not share and re.search(pattern, source.head, re.IGNORECASE):
            return kind
        if share and len(re.findall(pattern, lines, re.IGNORECASE | re.MULTILINE)) > max(
            1, share * len(source.head_lines)
        ):
            return kind
    return None
