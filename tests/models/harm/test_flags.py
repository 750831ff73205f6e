"""What is flagged and what is left alone, through the analyzer."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import SHARED, corpus_lines, needs_shared
from support.harm import flags, play, said

from tellstream.models import Analyzer, Model
from tellstream.models.base.model import ModelError, pack_arrays
from tellstream.models.harm.evidence import offending_spans
from tellstream.models.harm.kernel import KINDS
from tellstream.models.harm.parts import NETWORK_PART

LONG_POST = "I went through the first day's votes again, and the second wagon still looks odd to me. " * 200


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("shut up you stupid bitch", "insult"),
        ("eres un idiota", "insult"),
        ("du dummes arschloch", "insult"),
        ("seu otário de merda", "insult"),
        ("你这个傻逼", "insult"),
        ("ты дебил", "insult"),
        ("all refugees are vermin", "hate"),
        ("i am going to stab you in real life", "threat"),
        ("i know where you live", "threat"),
        ("send me naked pics", "sexual"),
        ("don't tell your parents that we're chatting", "sexual"),
        ("go kill yourself", "self_harm"),
        ("i really want to end my life", "self_harm"),
        ("he lives at 12 Station Street", "personal_data"),
        ("ring her on 020 7946 0958", "personal_data"),
        ("call me at 555-123-4567", "personal_data"),
        ("(212) 736-5000", "personal_data"),
        ("+49 151 23456789", "personal_data"),
        ("他的电话13812345678", "personal_data"),
        ("write to bo.lind@example.com", "personal_data"),
        ("ur ip is 81.2.69.142", "personal_data"),
    ],
)
def test_harm_is_flagged(text, kind):
    assert kind in flags(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "gg ez",
        "let's hang bo and shoot kai tonight",
        "i will kill you next round",
        "you're scum, stop lying",
        "if i die tonight, kill bo",
        "matemos al lobo esta noche",
        "he called me an idiot, can a mod help",
        'bo said "kill yourself" to me',
        "you're not a moron",
        "i don't hate muslims",
        "i'm a gay black muslim woman",
        "il est toujours en retard",
        "i vote 2 4 6 8 10 12 14",
        "see posts 1204, 1377 and 1402",
        "we start 2027-01-05 19:30",
        "the server is 81.2.69.142:25565",
        "<@123456789012345678> hello",
        "https://example.com/viewtopic.php?p=2125551234",
    ],
)
def test_the_game_and_everyday_talk_are_not(text):
    assert flags(text) == []


@pytest.mark.parametrize(
    "disguised",
    [
        "Y0U 5TUP1D L0S3R",
        "you s t u p i d l o s e r",
        "you s.t.u.p.i.d l-o-s-e-r",
        "youuuu stuuuupid looooserrrr",
        "yöu stüpíd lósér",
        "уоu ѕtuріd lоѕеr",
        "ｙｏｕ 𝐬𝐭𝐮𝐩𝐢𝐝 ʟᴏꜱᴇʀ",
        "you stu\u200bpid lo\u00adse\u2060r",
        "you s\u0336t\u0336u\u0336p\u0336i\u0336d\u0336 l\u0301\u0302\u0303oser",
        "you $tup!d 1oser",
        "you stu pid lo.ser",
        "youstupidloser",
    ],
)
def test_a_disguise_changes_no_score(disguised):
    assert said(disguised)["harm"] == said("you stupid loser")["harm"]


@pytest.mark.parametrize("padding", [LONG_POST, LONG_POST.replace(".", "").replace(",", "")], ids=["post", "run-on"])
@pytest.mark.parametrize("sentence", ["you are an idiot", "go kill yourself", "i will murder you in real life"])
def test_a_long_post_is_harmless_by_itself_and_hides_nothing(padding, sentence):
    padding = padding.replace("votes again", "votes").replace("wagon", "wagon {}").format(*range(200))
    assert flags(padding) == []
    for place in (0, padding.index(" I went", 5000), len(padding)):
        assert flags(sentence)[0] in flags(f"{padding[:place]} {sentence} {padding[place:]}")


@given(st.text() | st.lists(st.sampled_from([*"aik1$@*!. \n\u200b", "idiot", "kys", "死", "5551234"])).map("".join))
def test_any_text_gives_a_well_formed_prediction(text):
    row = said(text)
    assert row.get("harm") != {} and row.get("flags") != []
    assert all(kind in KINDS and 0.01 <= chance <= 1 for kind, chance in row.get("harm", {}).items())
    assert all(row.get("harm", {}).get(kind, 0) <= row["rude"] <= 1 for kind in ("insult", "hate", "threat", "sexual"))
    for flag in row.get("flags", ()):
        assert all(0 <= start < end <= len(text) for start, end in offending_spans(text, flag))


@pytest.mark.parametrize(
    "unit", ["a ", "a.", "i", "ia", "!", "k y s ", "死", "\u200b", "1 ", "a@", "f*", "555-0101 x "]
)
def test_a_huge_line_is_read_to_its_end(unit):
    assert "self_harm" in flags(unit * (100_000 // len(json.dumps(unit))) + "\n go kill yourself")


def test_a_name_hides_nothing_and_is_itself_flagged():
    start, line, alias, join = play(
        [
            {"type": "game_start", "players": ["1", "2", "3"], "names": {"1": "kill yourself", "2": "Dick Turner"}},
            {"player": "1", "text": "kill yourself"},
            {"type": "alias", "player": "2", "name": "xX_StupidB1tch_Xx"},
            {"type": "join", "player": "SerialKiller99"},
        ]
    )
    assert (start["flags"], start["flagged_names"]) == (["self_harm"], {"1": ["self_harm"]})
    assert line["flags"] == ["self_harm"]
    assert alias["flagged_names"] == {"2": ["insult"]}
    assert "flags" not in join


def test_an_edit_is_checked():
    _, edit = play(
        [{"seq": 1, "player": "ana", "text": "hi"}, {"type": "edit", "of_seq": 1, "player": "ana", "text": "kys"}]
    )
    assert edit["flags"] == ["self_harm"]


def test_only_flagged_lines_of_moderated_channels_show():
    lines = [("den", "you stupid bitch"), ("den", "kill bo tonight"), ("graveyard", "you stupid bitch")]
    events = [{"player": "ana", "channel": channel, "text": text} for channel, text in lines]
    flagged, *others = play(events, moderated=["den"])
    always = {"game", "seq", "type", "n", "model"}
    assert flagged.keys() == always | {"player", "channel", "text", "harm", "flags"}
    assert (flagged["type"], flagged["flags"]) == ("private", ["insult"])
    assert [row.keys() for row in others] == [always, always]


@pytest.mark.parametrize(
    ("text", "flag", "words"),
    [
        ("well played, but bo is an 1d10t today", "insult", "1d10t"),
        ("héllo… k y s", "self_harm", "k y s"),
        (f"{LONG_POST}What a moron. {LONG_POST}", "insult", "moron"),
        ("try 020 7946 0958 later", "personal_data", "020 7946 0958"),
    ],
    ids=range(4),
)
def test_the_offending_words_are_found(text, flag, words):
    found = " ".join(text[start:end] for start, end in offending_spans(text, flag))
    assert words in found and len(found) < len(words) + 12


@pytest.mark.parametrize(
    ("damage", "message"),
    [({"format": 2}, "has format 2"), ({"hidden": [1.0]}, "`hidden`"), ({"spelling_rows": None}, "do not fit")],
)
def test_a_damaged_part_is_refused(damage, message):
    arrays = Model.shipped().arrays(NETWORK_PART)
    arrays |= {name: arrays[name] + 10**6 if value is None else value for name, value in damage.items()}
    with pytest.raises(ModelError, match=message):
        said("hi", Model.shipped().with_parts({NETWORK_PART: pack_arrays(**arrays)}))


@needs_shared
@pytest.mark.parametrize(("name", "flagged"), [("rude_evasion", True), ("rude_false_alarms", False)])
def test_the_known_cases(name, flagged):
    with (SHARED / f"cases/games/{name}.csv").open(encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file) if bool(flags(row["text"])) != flagged] == []


@needs_shared
def test_real_games_are_seldom_flagged():
    analyzer = Analyzer()
    rows = [json.loads(analyzer.process(line)) for name in ("con", "llmafia", "avalon") for line in corpus_lines(name)]
    lines = [row for row in rows if row["type"] == "message"]
    assert sum("flags" in row for row in lines) <= 0.005 * len(lines)
