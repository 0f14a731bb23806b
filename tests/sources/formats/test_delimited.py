import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalreport.core.errors import InputError
from evalreport.sources import limits

CLEAN = "y,p,town\n1,0.9,Zürich\n0,0.2,Genève\n1,0.4,Zürich\n0,0.6,Bâle\n"
HEADER, BODY = CLEAN.split("\n", 1)
SLICED = {"slices": ["town"]}
quick = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

SPELLINGS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decomposed accents": CLEAN.replace("ü", "u\u0308", 1),
    "titles": f"Scores for March,,\nExported by,someone\n,,\n{CLEAN}",
    "a title that is the target's name": f"y,,\n{CLEAN}",
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("Genève\n", "Genève\n\n,,\n   \n,\n") + ",,\n\n",
    "a total row": f"{CLEAN}Total,2.1,\n",
    "a footnote": f"{CLEAN}\nFigures are provisional\n",
    "a row count": f"{CLEAN}(4 rows affected)\n",
    "padded and upper-case headers": f" Y ,P , Town\n{BODY}",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a trailing separator on the header": f"{HEADER},\n{BODY}",
    "trailing separators on the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "a trailing separator on one row": CLEAN.replace("Genève", "Genève,"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "padding around quotes": CLEAN.replace(",Genève", ', "Genève" '),
    "every cell quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "per cents": CLEAN.replace("0.9", "90%").replace("0.2", "20 %").replace("0.4", "40.0%").replace("0.6", "60%"),
    "a repeated header": CLEAN.replace("Genève\n", f"Genève\n{HEADER}\n"),
    "an unnamed index": "".join(f"{at - 1 if at else ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
    "row names without a header": HEADER + "\n" + "".join(f'"{n}",{line}\n' for n, line in enumerate(BODY.split())),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_as_people_save_it_gives_the_clean_result(load, content):
    dataset = load(content, config=SLICED)
    assert dataset.sample.truth.tolist() == [1, 0, 1, 0]
    assert dataset.stored["m"].score.tolist() == [0.9, 0.2, 0.4, 0.6]
    assert dataset.slices["town"].names == ["Bâle", "Genève", "Zürich"]
    assert dataset.slices["town"].codes.tolist() == [2, 1, 2, 0]
    assert dataset.info.dropped == {}
    assert dataset.info.fingerprint == load(CLEAN).info.fingerprint


def test_what_is_skipped_is_counted_and_not_quoted(load):
    notes = load("Secret title,\ny,p\n1,.9\n,\n0,.2\nTotal,1.1\n".encode("cp1252")).info.notes
    assert notes == [
        "Skipped 1 row above the header.",
        "Skipped 1 row of totals or notes below the data.",
        "Skipped 1 blank row.",
    ]


def test_a_row_with_only_unread_cells_is_not_blank(load):
    assert load("id,y,p\n1,1,.9\n2,,\n,,\n3,0,.1\n").info.dropped == {"no target": 1}


def test_a_total_that_sums_the_target_makes_no_class(load):
    assert load("id,y,p\na,1,.9\nb,1,.8\nc,0,.1\nTotal,2,1.8\n").task.classes == ["0", "1"]


def test_a_class_called_total_is_data(load):
    assert load("y,p\n" + "partial,.1\n" * 150 + "total,.9\n" * 40, positive="partial").info.class_rows == [150, 40]
    assert load("y,p\npartial,.1\ntotal,.9\n", positive="total").info.rows == 2


def test_a_cell_that_equals_the_targets_name_is_not_the_header(load):
    assert load(",,default,p\n0,0,default,.9\n1,1,paid,.1\n", target="default", positive="default").info.rows == 2


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("y,p,n\n1,.9,a\n0,.2\n1,.3,b\n", ["d.csv:3", 'column "n"', "2 cells"]),
        ("y,p,n\n1,.9,a\n0,.2,b,c\n1,.3,b\n", ["d.csv:3", "4 cells"]),
        ("y,p\n1,.9\n0,.2\n1", ["d.csv:4", "1 cell "]),
        ("id,y,p\n1,1,0,9\n2,0,0,2\n3,1,0,4\n", ["d.csv:2", "4 cells"]),
        ('y,p,n\n1,.9,a\n0,.2,"b\n1,.4,c\n', ["d.csv:3", "quote"]),
        ('y,p,n\n1,.9,"a\n0,.2,"b\n1,.4,c\n', ["d.csv:2", "quote"]),
        ('y,p,n\n1,.9,"\n0,.2,b\n1,.4,"\n0,.1,c\n', ["d.csv:2", "quote", "line 4"]),
        ('Title\n\ny,p,n\n1,.9,"two\nlines"\n\n0,oops,b\n', ["d.csv:7", '"p"', '"oops"']),
        ("y,p\n,.5\n1,.9\n0,1.2\n", ["d.csv:4", "1.2", "0 to 1"]),
        ("", ["empty"]),
        ("y,p\n", ["no rows"]),
        ("y p\n1 .9\n", ["dataset.separator"]),
        ("label,p\n1,.9\n", ["dataset.target", '"label"']),
        ("y,p,p\n1,.9,.1\n0,.2,.8\n", ["2 columns called"]),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], ["cut short"]),
    ],
)
def test_a_fault_is_named_with_its_place(refusal, content, says):
    message = refusal(content)
    assert all(words in message for words in says), message


def test_keys_settle_the_encoding_and_the_separator(load, refusal):
    content = "y  p\nда 0.9\nнет   0.1\n".encode("cp1251")
    assert load(content, encoding="cp1251", separator="space", positive="да").task.classes == ["да", "нет"]
    assert "unknown" in refusal(content, encoding="klingon")
    assert "one character" in refusal(CLEAN, separator="::")


def test_a_change_far_down_the_file_is_seen(load, refusal):
    head = "y,p\n" + "0,0.25\n1,0.75\n" * 100_000
    assert load(head + '"1", 0.5\n').stored["m"].score[-1] == 0.5
    european = head.replace(",", ";").replace(".", ",")
    assert load(european + "1;1.250\n", model={"score": "p"}).stored["m"].score[-1] == 1250
    assert "d.csv:200002" in refusal(head + "1,high\n")


def test_very_long_cells(load, refusal):
    assert load(f'y,p,n\n1,.9,"{"x" * 2_000_000}"\n0,.1,b\n').info.rows == 2
    for filler in "1 ":  # either would make a careless pattern backtrack for minutes
        assert "d.csv:3" in refusal(f"y,p\n1,0.9\n0,1{filler * 200_000}x\n0,.2\n")


def test_a_gzip_file_cannot_expand_without_bound(refusal, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    assert "unpacked bytes" in refusal(gzip.compress(b"y,p\n" + b"0,0\n" * 500_000))


def test_a_missing_file_suggests_its_neighbour(load, refusal, tmp_path):
    load(CLEAN, file="scores.csv")
    assert "Did you mean scores.csv" in refusal(tmp_path / "score.csv")
    (tmp_path / "empty").mkdir()
    assert "found no file" in refusal(tmp_path / "empty")


@quick
@given(
    st.lists(st.text('ab"\n,;\t ', max_size=8).map(lambda text: f"<{text}>"), min_size=2, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_standard_library_writes_is_read_back(load, cells, separator, quoting):
    text = io.StringIO()
    rows = [["y", "note", "p"], *([at % 2, cell, 0.5] for at, cell in enumerate(cells))]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    note = load(text.getvalue(), config={"examples": {"columns": ["note"]}}).shown["note"]
    assert [note.names[code] for code in note.codes] == cells


@quick
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n"]))
def test_any_damage_gives_a_dataset_or_one_of_our_errors(load, at, length, patch):
    content = CLEAN.encode()
    try:
        dataset = load(content[:at] + patch + content[at + length :], config=SLICED)
    except InputError as error:
        assert error.exit_status == 2
    else:
        assert len(dataset.stored["m"].score) == len(dataset.sample.truth) == dataset.info.rows


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16-le"])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("d.csv", '"y","p"\n0,0.2\n1,0.9\n'),
        ("d.jsonl", '{"y":0,"p":0.2}\n{"y":1,"p":0.9}'),
        ("d.json", '[{"y":0,"p":0.2},{"y":1,"p":0.9}]'),
    ],
)
def test_a_byte_order_mark_is_no_part_of_the_table(load, file, text, encoding):
    dataset = load(f"\ufeff{text}".encode(encoding or "utf-8"), file=file, encoding=encoding)
    assert dataset.stored["m"].score.tolist() == [0.2, 0.9]


def test_a_control_character_may_be_the_separator(load):
    """As in Hive's text files, which the detector takes for binary."""
    dataset = load(CLEAN.replace(",", "\x01"), separator="\x01", config=SLICED)
    assert dataset.stored["m"].score.tolist() == [0.9, 0.2, 0.4, 0.6]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_stand_at_the_end_of_a_long_file(load, encoding):
    text = "y,p,town\n" + "1,0.9,Bern\n0,0.2,Bern\n" * 20_000 + "1,0.9,Zürich\n0,0.2,Zürich\n" * 20
    assert "Zürich" in load(text.encode(encoding), config=SLICED).slices["town"].names


def test_text_that_decodes_to_a_lone_surrogate_is_refused(load):
    with pytest.raises(InputError, match="this is not utf-7 text"):
        load(b"y,p,town\n1,0.9,+2AA-\n0,0.2,Bern\n", encoding="utf-7")
