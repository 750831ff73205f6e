"""The contract's rules, through the Python API."""

import json

import pytest
from support.simulated import as_bytes, werewolf_game

from tellstream.models import Analyzer, Expiry, Model
from tellstream.models.base.model import ModelError
from tellstream.schemas.codec import InvalidEvent, unix_time
from tellstream.schemas.predictions import Rejection

START = {"type": "game_start", "players": ["ana", "bo", "cyrus", "dee", "eli"], "wolves": 1}
HI = {"player": "ana", "text": "hi"}


def play(*events, analyzer=None, at=0.0):
    analyzer = analyzer or Analyzer()
    return [analyzer.analyze({"game": "g", **event}, at) for event in events]


def test_the_least_a_server_may_send():
    (row,) = play(HI)
    assert (row["game"], row["seq"], row["type"], row["n"], row["act"]) == ("g", None, "message", 0, "greeting")
    assert row["model"] == Model.shipped().version
    assert row["suspicion"] == {"ana": 0.25}


def test_integer_ids_become_strings_and_unknown_fields_are_dropped():
    start, vote = play(
        {"game": 7, "type": "game_start", "players": [1, 2, 3], "colour": "red"},
        {"game": "7", "type": "vote", "player": 1, "target": 2, "ts": 1_700_000_000},
    )
    assert (start["players"], "colour" in start) == (["1", "2", "3"], False)
    assert (vote["game"], vote["n"], vote["player"], vote["target"], vote["ts"]) == ("7", 1, "1", "2", 1_700_000_000)


@pytest.mark.parametrize(
    "ts",
    [
        "2023-11-14T22:13:20Z",
        "2023-11-14t23:13:20.000+01:00",
        "2023-11-14 22:13:20",
        "2023-11-14T22:13:20z",
        "1700000000",
        1_700_000_000,
        1.7e12,
    ],
)
def test_spellings_of_one_time(ts):
    assert unix_time(ts) == 1_700_000_000


@pytest.mark.parametrize(
    ("event", "named"),
    [
        ({**HI, "game": None}, "game"),
        ({**HI, "game": True}, "game"),
        ({"player": "ana"}, "text"),
        ({**HI, "text": 3}, "text"),
        ({**HI, "seq": "1"}, "seq"),
        ({**HI, "seq": 2**70}, "seq"),
        ({**HI, "ts": "yesterday"}, "ts"),
        ({**HI, "ts": 1e300}, "ts"),
        ({**HI, "type": "dance"}, "type"),
        ({**HI, "type": []}, "type"),
        ({**HI, "text": "x" * 256 * 1024}, "256 KiB"),
        ({"type": "phase", "phase": "dusk"}, "phase"),
        ({"type": "label", "of": 5, "act": "denial"}, "of"),
        ({"type": "game_start", "players": list(range(201))}, "players"),
    ],
)
def test_a_rejection_names_the_field_and_leaves_no_game(event, named):
    analyzer = Analyzer()
    with pytest.raises(InvalidEvent, match=named):
        play(event, analyzer=analyzer)
    assert (analyzer.games, analyzer.changes()) == ({}, [])


@pytest.mark.parametrize("raw", [b"", b"{", b"[1]", b"null", b"\xff", b'{"game":"\\ud800"}', b"[" * 100_000])
def test_bytes_that_are_no_event_are_rejected(raw):
    assert isinstance(Analyzer().process(raw), Rejection)


def test_the_201st_player_is_refused_but_a_chat_room_takes_anyone():
    crowd = [{"player": f"p{number}", "text": "hi"} for number in range(201)]
    with pytest.raises(InvalidEvent, match="200 players"):
        play(*crowd)
    assert play({"type": "game_start", "kind": "chat"}, *crowd)[-1]["act"] == "greeting"


def test_a_reused_seq_is_a_repeat_only_if_the_event_is_the_same():
    analyzer = Analyzer()
    rows = play({**HI, "seq": 5}, {"seq": 5, **HI, "extra": 1}, {**HI, "seq": 2}, analyzer=analyzer)
    assert [row and row["n"] for row in rows] == [0, None, 1]
    with pytest.raises(InvalidEvent, match="seq"):
        play({**HI, "seq": 5, "text": "bye"}, analyzer=analyzer)


def test_a_second_start_with_other_players_is_refused():
    with pytest.raises(InvalidEvent, match="reused"):
        play(START, {**START, "players": ["zed", "yan"]})


def test_a_start_after_the_end_is_refused():
    with pytest.raises(InvalidEvent, match="reused"):
        play(START, {"type": "game_end"}, START)


def test_null_means_left_out():
    start, death = play({**START, "kind": None}, {"type": "elimination", "player": "bo", "cause": None, "team": None})
    assert (start["kind"], death["cause"]) == ("werewolf", "other")


def test_without_a_roster_a_vote_for_someone_silent_counts():
    (row,) = play({"type": "vote", "player": "ana", "target": "bo"})
    assert row["voted_out"]["bo"] > row["voted_out"]["ana"]


def test_listed_channels_are_public():
    rows = play({**START, "public": ["town"]}, *({**HI, "channel": name} for name in ("town", "public", "den", "")))
    assert [row["type"] for row in rows[1:]] == ["message", "message", "private", "private"]


def test_a_game_with_only_private_messages_is_flagged_once():
    flagged = []
    analyzer = Analyzer(on_all_private=flagged.append)
    play(*[{**HI, "channel": "general"}] * 30, {"type": "game_end"}, analyzer=analyzer)
    for event in werewolf_game("tidy"):
        analyzer.analyze(event)
    assert flagged == ["g"]


def test_the_dead_get_acts_and_move_no_score():
    death = {"type": "elimination", "player": "ana", "cause": "vote", "team": "village"}
    _, dead, *later = play(
        START,
        death,
        {"player": "ana", "text": "bo is the wolf, vote bo"},
        {"type": "vote", "player": "ana", "target": "bo"},
        {"type": "vote", "player": "bo", "target": "ana"},
        death,
    )
    assert list(dead["suspicion"]) == ["bo", "cyrus", "dee", "eli"]
    assert "act" in later[0]
    assert [row["suspicion"] for row in later] == [dead["suspicion"]] * 4


def test_nothing_moves_after_the_end_and_the_answers_never_count():
    end = {"type": "game_end", "teams": {"bo": "wolf"}}
    _, last, ended, talk, vote = play(
        START, HI, end, {"player": "bo", "text": "it was me"}, {"type": "vote", "player": "ana", "target": "bo"}
    )
    assert last["suspicion"] == ended["suspicion"] == talk["suspicion"] == vote["suspicion"]
    assert set(ended["personality"]) == set(START["players"])


def test_joining_and_reviving():
    *_, joined, revived = play(
        START,
        {"type": "elimination", "player": "bo", "cause": "other"},
        {"type": "join", "player": "fay", "wolves": 2},
        {"type": "join", "player": "bo"},
    )
    assert "fay" in joined["suspicion"] and "bo" not in joined["suspicion"]
    assert sum(revived["suspicion"].values()) == pytest.approx(2, abs=1e-4)


def test_a_late_roster_drops_the_host():
    assert list(play({"player": "host", "text": "welcome"}, START)[-1]["suspicion"]) == START["players"]


def test_a_players_id_stays_text_in_the_scores():
    odd = 'a"},\\\n\u2028é'
    assert list(play({"player": odd, "text": "hi"})[0]["suspicion"]) == [odd]


def test_expiry_leaves_a_marker_that_takes_only_labels_and_then_goes():
    analyzer = Analyzer(expiry=Expiry(ended=10, idle=100, marker=1000))
    play(HI, {"type": "game_end"}, analyzer=analyzer, at=5)
    assert play(HI, analyzer=analyzer, at=15)[0]["n"] == 2
    with pytest.raises(InvalidEvent, match="expired"):
        play(HI, analyzer=analyzer, at=26)
    assert play({"type": "label", "of": 0, "act": "other"}, analyzer=analyzer, at=30)[0]["n"] == 3
    log = analyzer.changes()
    analyzer.expire(1031)
    restored = Analyzer()
    restored.restore(log + analyzer.changes())
    assert analyzer.games == restored.games == {}


def test_an_idle_game_outlasts_a_week():
    analyzer = Analyzer()
    play(HI, analyzer=analyzer, at=1)
    analyzer.expire(7 * 86400)
    assert play(HI, analyzer=analyzer, at=7 * 86400)[0]["n"] == 1


def test_what_is_saved_for_an_event_does_not_grow_with_the_game():
    analyzer, sizes = Analyzer(), []
    for seq in range(3000):
        play({**HI, "seq": seq}, analyzer=analyzer)
        sizes.append(sum(len(record.data) for record in analyzer.changes()))
    assert max(sizes[2000:]) <= max(sizes[:300]) + 8


def test_saved_state_holds_no_text():
    analyzer = Analyzer()
    list(map(analyzer.process, as_bytes(werewolf_game("g"))))
    assert not any(b"secret" in record.data or b"everyone" in record.data for record in analyzer.save())


def test_a_running_game_keeps_its_model_across_a_restore():
    old, new = Model.shipped(), Model.shipped().with_parts({"note.txt": b"newer"})
    analyzer = Analyzer(old)
    play(HI, analyzer=analyzer)
    with pytest.raises(ModelError, match=old.version):
        Analyzer(new).restore(analyzer.save())
    upgraded = Analyzer(new, versions={old.version: old}.__getitem__)
    upgraded.restore(analyzer.save())
    assert [row["model"] for row in play(HI, {**HI, "game": "h"}, analyzer=upgraded)] == [old.version, new.version]


def test_a_model_folder_opens_whole_or_says_why_not(tmp_path):
    Model.shipped().save(tmp_path)
    assert Model.load(tmp_path).version == Model.shipped().version
    (tmp_path / "deception.npz").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="does not match"):
        Model.load(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99, "version": "", "parts": []}))
    with pytest.raises(ModelError, match="format 99"):
        Model.load(tmp_path)


def test_a_join_that_overtakes_the_start_keeps_its_seat_and_its_count():
    board = play({"type": "join", "player": "fay", "wolves": 2}, {"player": "host", "text": "hi"}, START)[-1][
        "suspicion"
    ]
    assert set(board) == {"fay", *START["players"]}
    assert sum(board.values()) == pytest.approx(2, abs=1e-4)


def test_outsiders_do_not_count_towards_the_limit():
    hosts = [{"player": f"host{number}", "text": "hi"} for number in range(200)]
    analyzer, start = Analyzer(), {"type": "game_start", "players": list(range(200)), "wolves": 50}
    board = play(*hosts, start, {"player": 7, "text": "hi"}, analyzer=analyzer)[-1]["suspicion"]
    assert (len(board), sum(board.values())) == (200, pytest.approx(50, abs=1e-3))
    for newcomer in ("host0", "zed"):
        with pytest.raises(InvalidEvent, match="200 players"):
            play({"type": "join", "player": newcomer}, analyzer=analyzer)


@pytest.mark.parametrize(("kind", "field"), [("game_start", "names"), ("game_start", "parts"), ("game_end", "teams")])
def test_a_retry_may_order_an_objects_members_otherwise(kind, field):
    orders = [{"bo": "wolf", "ana": "village"}, {"ana": "village", "bo": "wolf"}]
    for members in (orders, orders[::-1]):
        assert play(*({"type": kind, "seq": 0, field: each} for each in members))[1] is None


def test_the_usual_synonyms_in_any_case():
    phase, death, end = play(
        {"type": "phase", "phase": "DAY"},
        {"type": "elimination", "player": "bo", "cause": "Lynch", "team": "Mafia"},
        {"type": "game_end", "teams": {"ana": "town", "kai": "Jester", "dee": "Serial Killer"}},
    )
    assert (phase["phase"], death["cause"], death["team"]) == ("day", "vote", "wolf")
    assert end["teams"] == {"ana": "village", "kai": "other", "dee": "other"}


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (
            {"game": 7, "seq": 3, "type": "elimination", "player": "bo", "team": "pirates"},
            "`team` takes other, village, wolf; got 'pirates' (game '7', type 'elimination', seq 3)",
        ),
        ({"game": "g", "seq": "x", "text": "x" * 300_000}, "over the limit of 256 KiB (game 'g', type 'message')"),
        ({"game": [], "seq": 2, "type": "dance"}, "profile, label, game_end; got 'dance' (seq 2)"),
        ({"game": "g", "type": "label", "of": 0}, "needs `act` or `flags` (game 'g', type 'label')"),
    ],
)
def test_a_rejection_names_the_event_and_what_is_allowed(event, expected):
    assert str(Analyzer().process(json.dumps(event).encode())).endswith(expected)


def test_a_substitute_answers_for_none_of_the_first_holders_rudeness():
    insults = [{"player": "bo", "text": "shut up you stupid idiot"}] * 5

    def rudeness(substitute):
        alias = {"type": "alias", "player": "bo", "name": "Fay", "substitute": substitute}
        return play(START, *insults, alias, {"type": "game_end"})[-1]["personality"]["bo"]["rude"]

    assert rudeness(True) < 0.2 < 0.5 < rudeness(False)
