"""Tables from JSON and Parquet, forum posts, and the fields that a table's columns can carry."""

import json

import pytest
from support.archives import convert, rows_of, run, said
from support.simulated import as_bytes, werewolf_game


def json_lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def posts(folder, *lines):
    return convert(folder, "thread.jsonl", json_lines(*({"user": who, "content": text} for who, text in lines)))


def test_a_convokit_corpus(tmp_path):
    utterances = [
        {"id": "a", "conversation_id": "a", "speaker": "ana", "text": "hi", "reply-to": None, "meta": {"x": [1]}},
        {"id": "b", "conversation_id": "a", "speaker": "bo", "text": "you lie", "reply-to": "a", "meta": {}},
        {"id": "c", "conversation_id": "c", "speaker": "cy", "text": "so", "reply-to": None, "meta": {}},
    ]
    (tmp_path / "utterances.jsonl").write_text(json_lines(*utterances))
    (tmp_path / "speakers.json").write_text('{"ana": {}}')
    result = run("convert", tmp_path)
    assert result.exit_code == 0
    assert [(it["game"], it["player"], it.get("to")) for it in rows_of(result)] == [
        ("a", "ana", None),
        ("a", "bo", "ana"),
        ("c", "cy", None),
    ]


def test_records_may_differ_in_their_fields(tmp_path):
    records = [{"game": 1, "author": {"name": "ana"}, "body": "hi"}] * 2000
    records += [{"body": "psst", "Channel": "wolves", "game": 1, "author": {"name": "bo"}}, records[0], 7]
    events, summary = convert(tmp_path, "chat.jsonl", json_lines(*records) + "{broken\n", exit_code=1)
    assert [(it["player"], it.get("channel")) for it in events[-3:]] == [("ana", None), ("bo", "wolves"), ("ana", None)]
    assert "2 rejected" in summary


@pytest.mark.parametrize(
    ("post", "text"),
    [
        ("one<br>two &amp; <b>three</b><script>x()</script>", "one\ntwo & three"),
        (
            "<blockquote><div><cite>bo:</cite>a<blockquote>b</blockquote>c</div></blockquote>no",
            "> bo:\n> a\n> b\n> c\nno",
        ),
        ('<div class="bbcode_quote"><div>a</div>b</div>no', "> a\n> b\nno"),
        ('[QUOTE="bo, post: 1"]a\nb[/QUOTE] [url=https://example.org]no[/url] [sic]', "> a\n> b\nno [sic]"),
        ("[quote]never closed", "> never closed"),
        ("a <3 b > c [b] & <me>", "a <3 b > c [b] & <me>"),
    ],
)
def test_markup_becomes_text_with_quotes_marked(tmp_path, post, text):
    assert said(posts(tmp_path, ("ana", post))[0]) == [("ana", text)]


@pytest.mark.parametrize(
    ("post", "vote"),
    [
        ('so <span class="bbvote">VOTE: Mary Jo</span> for that', {"target": "Mary_Jo"}),
        ("[b]Vote: bo[/b]", {"target": "Bo"}),
        ("UNVOTE\n[vote]mar[/vote]", {"target": "Mary_Jo"}),
        ("VOTE: bo\n[unvote][/unvote]", {"target": None}),
        ("VOTE: no lynch", {"target": None, "abstain": True}),
        ("[quote]VOTE: Bo[/quote] why?", None),
        ("a note on my vote: bo was wrong", None),
        ("VOTE: stranger", None),
    ],
)
def test_a_typed_vote_is_a_vote(tmp_path, post, vote):
    events, _ = posts(tmp_path, ("Bo", "hi"), ("ana", post), ("Mary_Jo", "late"))
    votes = [{key: it[key] for key in ("target", "abstain") if key in it} for it in events if it["type"] == "vote"]
    assert votes == ([vote] if vote else [])
    assert len(said(events)) == 3


def test_typed_votes_count_only_in_a_werewolf_game_that_has_no_others(tmp_path):
    def types(name, content, *options):
        return [event["type"] for event in convert(tmp_path, name, content, *options)[0]]

    assert types("a.txt", "bo: hi\nana: hm\nVOTE: bo\n") == ["message", "message", "vote"]
    assert "vote" not in types("a.txt", "bo: hi\nana: VOTE: bo\n", "--kind", "chat")
    assert "vote" not in types("a.csv", "type,player,text,target\n,bo,hi,\n,ana,VOTE: bo,\n")


def test_columns_carry_every_field_as_pandas_saves_it(tmp_path):
    table = """type,seq,player,text,to,players,wolves,of_seq,role,roles,name,substitute
game_start,10,,,,"['Ana', 'bo']",1.0,,,,,
message,20,bo,you lie,ana,,,,,,,
edit,30,bo,you err,,,,20.0,,,,
delete,40,,,,,,99,,,,
alias,50,bo,,,,,,,,cy,True
elimination,60,ana,,,,,,Town Cop,,,
game_end,70,,,,,,,,"{'Ana': 'cop'}",,
"""
    start, line, edit, delete, alias, death, end = convert(tmp_path, "chat.csv", table)[0]
    assert (start["players"], start["wolves"], line["to"]) == (["Ana", "bo"], 1, "Ana")
    assert (edit["of_seq"], delete["of_seq"]) == (line["seq"], -1)
    assert (alias["substitute"], death["role"], end["roles"]) == (True, "Town Cop", {"Ana": "cop"})


def test_events_come_back_from_parquet_unchanged(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(as_bytes(werewolf_game("g"))))
    run("convert", tmp_path / "in.jsonl", "-o", tmp_path / "events.parquet")
    first, second = (rows_of(run("replay", tmp_path / name)) for name in ("in.jsonl", "events.parquet"))
    assert [row | {"ts": 0} for row in second] == [row | {"ts": 0} for row in first]
