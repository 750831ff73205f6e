"""Tables as people save them, and outputs that are never half-written."""

import csv
import gzip
import os
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support.archives import workbook

from tellstream.streams.files import atomic_output
from tellstream.streams.tables import TableError, open_table, table_writer


def read(path, *names, expect=True):
    with open_table(path, names if expect else ()) as table:
        places = [table.index(name) for name in names]
        return [(line, *(cells[place] for place in places)) for line, cells in table]


@pytest.mark.parametrize("expect", [False, True])
@pytest.mark.parametrize(
    "saved",
    [
        'id,who,text\n1,ana,"a, b"\n2,bo,c\n',
        "\ufeffID;Who ;TEXT\r\n1;ana;a, b\r\n\r\n2;bo;c\r\n;;\r\n",
        "id\twho\ttext\r1\tana\ta, b\r2\tbo\tc",
        "sep=;\nid;who;text\n1;ana;a, b\n2;bo;c\n",
        'Our chat\nExported,today\n\nid, who, text,\n1, ana, "a, b",\n2, bo , c,\n',
        ',who,text\n0,ana,"a, b"\n1,bo,c\n',
    ],
)
def test_one_table_saved_in_many_ways(tmp_path, saved, expect):
    (tmp_path / "t.csv").write_bytes(saved.encode())
    assert [row[1:] for row in read(tmp_path / "t.csv", "who", "text", expect=expect)] == [("ana", "a, b"), ("bo", "c")]


def test_a_quote_that_never_closes_swallows_no_rows(tmp_path):
    (tmp_path / "t.tsv").write_text('who\ttext\nana\t"wolf\nbo\t"you" said it\ncy\t"two\nlines"\ndee\tok\n')
    assert read(tmp_path / "t.tsv", "text") == [(2, '"wolf'), (3, '"you" said it'), (4, "two\nlines"), (6, "ok")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"a,b\n1,2\n", "no column is called 'text'; found 'a', 'b'"),
        ("t.csv", b"text,text\n1,2\n", "2 columns are called 'text'"),
        ("t.csv", b"id,text\n1,a\n2,b\n3,c,d\n", "t.csv:4: the row has 3 cells"),
        ("t.csv", b"text\ncaf\xe9\n", "not UTF-8"),
        ("t.csv", b"\n\n", "empty"),
        ("t.csv.gz", gzip.compress(b"text\nhi\n")[:-9], "t.csv.gz: Compressed file ended"),
        ("t.xlsx", b"text\nhi\n", "not a readable workbook"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TableError, match=message):
        read(tmp_path / name, "text")


def test_a_stray_cell_far_away_is_refused_before_the_grid_is_built(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "x")
    with pytest.raises(TableError, match="cell XFD1048576"):
        read(tmp_path / "t.xlsx", "text")


def test_rows_after_a_stray_quote_keep_their_own_quoting(tmp_path):
    (tmp_path / "t.csv").write_text('who,text\nana,"stray\n' + "bo,plain\n" * 100 + 'cy,"a,\nb"\n')
    assert [text for _, text in read(tmp_path / "t.csv", "text")] == ['"stray', *["plain"] * 100, "a,\nb"]


def test_the_sheet_with_the_expected_columns_is_chosen(tmp_path):
    (tmp_path / "t.XLSX").write_bytes(workbook(About=[["made", "today"]], Data=[[], ["id", "text"], [12, 1.5]]))
    assert read(tmp_path / "t.XLSX", "id", "text") == [(3, "12", "1.5")]


@given(st.lists(st.text('ab ,;"\t\né', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=5))
@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.xlsx"])
def test_what_is_written_is_read_back(tmp_path, name, texts):
    with table_writer(tmp_path / name, ["n", "text"]) as write:
        for row in enumerate(texts):
            write(row)
    assert [row[-1] for row in read(tmp_path / name, "n", "text")] == texts


def test_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=A1}", "-1", -1.5]
    for name in ("t.csv", "t.xlsx"):
        with table_writer(tmp_path / name, ["text"]) as write:
            for cell in cells:
                write([cell])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [*(f"'{cell}" for cell in cells[:6]), "{=A1}", "-1", "-1.5"]
    assert [text for _, text in read(tmp_path / "t.xlsx", "text")] == [str(cell).strip() for cell in cells]


def test_a_failure_leaves_the_old_output_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "out") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_a_link_is_written_through_and_permissions_are_kept(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with atomic_output(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_pipe_or_an_open_descriptor_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with (tmp_path / "held").open("w+b") as held:
        for path in (tmp_path / "pipe", Path(f"/dev/fd/{held.fileno()}")):
            with atomic_output(path) as file:
                file.write(b"new")
        held.seek(0)
        assert held.read() == os.read(reader, 10) == b"new"
    os.close(reader)
