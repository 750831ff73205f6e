"""Times as exporters write them, in many languages."""

from datetime import datetime

import pytest
from babel.dates import format_date, format_time
from support.archives import convert


def times_in(folder, *spelled, options=(), exit_code=0):
    table = "time;player;text\n" + "".join(f'"{time}";ana;hi\n' for time in spelled)
    events, summary = convert(folder, "chat.csv", table, *options, exit_code=exit_code)
    return [event.get("ts") for event in events], summary


@pytest.mark.parametrize(
    "spelled",
    [
        *("24/10/2025 9:05 p. m.", "24.10.2025 21.05", "24.10.2025 klo 21.05.00", "2025-10-24 21.05"),
        *("24 octobre 2025 à 21h05", "vie., 24 de oct. de 2025 9:05 p.\xa0m.", "Freitag, 24. Oktober 2025 um 21:05"),
        *("24 окт. 2025 г., 21:05", "2025年10月24日 下午9:05", "2025/10/24 晚上9:05", "2025. 10. 24. 오후 9:05"),
        *("24/10/25 9:05 da noite", "24.10.25, 9:05 abends", "24.10.2025 ÖS 9:05", "Oct 24th, 2025 at 4:05pm CDT"),
        *("Fri Oct 24 21:05:00 +0000 2025", "Fri Oct 24 2025 23:05:00 GMT+0200 (Central European Summer Time)"),
    ],
)
def test_one_evening_in_many_spellings(tmp_path, spelled):
    assert times_in(tmp_path, spelled)[0] == ["2025-10-24T21:05:00Z"]


@pytest.mark.parametrize(
    "locale", "de el en_CA en_IN es_MX fi fr hi hu id it ja ko nl pt ro ru sv tr uk vi zh_Hant".split()
)
def test_a_locales_own_formats_are_read(tmp_path, locale):
    moments = [datetime(2025, month, 13 + month, (month * 2 + 10) % 24, 5) for month in range(1, 13)]
    for length in ("medium", "long", "full"):
        spelled = [f"{format_date(at, length, locale)} {format_time(at, 'short', locale=locale)}" for at in moments]
        assert times_in(tmp_path, *spelled)[0] == [f"{at.isoformat()}Z" for at in moments], spelled


@pytest.mark.parametrize(
    "spelled", ["24/10/2025 9:05 xq", "24 listopada 2025 21:05", "24/10/2025 21:05 IST", "Today at 9:05", "31/02/2025"]
)
def test_a_time_that_is_not_certain_is_left_out_with_a_note(tmp_path, spelled):
    times, summary = times_in(tmp_path, spelled)
    assert times == [None]
    assert "a time could not be read" in summary


def test_a_column_of_dotted_numbers_is_clock_times_only_if_all_can_be(tmp_path):
    assert times_in(tmp_path, "21.05", "21.06")[0] == [75900, 75960]
    assert times_in(tmp_path, "21.05", "21.75")[0] == [21.05, 21.75]
    assert times_in(tmp_path, "21.05.24")[0] == ["2024-05-21T00:00:00Z"]


def test_a_date_far_down_a_log_settles_the_order(tmp_path):
    log = "03/04/2026, 21:05 - Ana: one more line\n" * 3000
    assert "--dates" in convert(tmp_path, "chat.txt", log, exit_code=2)[1]
    events, _ = convert(tmp_path, "chat.txt", f"{log}13/04/2026, 21:05 - Bo: at last\n")
    assert events[1]["ts"] == "2026-04-03T21:05:00Z"
