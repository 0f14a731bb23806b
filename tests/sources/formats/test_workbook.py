from datetime import datetime

import numpy as np
import openpyxl
import pytest

TABLE = [["y", "p"], [1, 0.9], [0, 0.2], [1, 0.4]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "d.xlsx")
        return tmp_path / "d.xlsx"

    return workbook


def test_the_table_is_found_behind_notes_and_hidden_sheets(load, workbook):
    glossary = [["Column", "Meaning"], ["y", "the outcome"], ["p", "the score"]]
    dataset = load(workbook(Old=TABLE[:3], Notes=glossary, Data=TABLE, hidden=["Old"]))
    assert dataset.stored["m"].score.tolist() == [0.9, 0.2, 0.4]
    assert dataset.info.notes == ['The table was read from sheet "Data".']


def test_two_sheets_that_fit_need_the_key(load, refusal, workbook):
    path = workbook(March=TABLE, April=TABLE[:3])
    assert "dataset.sheet" in refusal(path)
    assert load(path, sheet="april").info.rows == 2
    assert "Did you mean April" in refusal(path, sheet="Aprl")


def test_margins_titles_blank_rows_and_totals_are_skipped(load, workbook):
    rows = [[], ["Scores"], *TABLE[:2], [], *TABLE[2:], ["Total", 1.5]]
    dataset = load(workbook(Data=[[None, None, *row] for row in rows]))
    assert (dataset.task.classes, dataset.info.rows, dataset.info.dropped) == (["0", "1"], 3, {})


def test_an_error_gives_the_row_that_the_spreadsheet_shows(refusal, workbook):
    assert 'd.xlsx:7 (sheet "Data")' in refusal(workbook(Data=[[], [], *TABLE, [0, "high"]]))


def test_cells_of_mixed_types(load, workbook):
    rows = [["y", "x", "at"], [1, 1.5, datetime(2024, 1, 2)], ["0", "NA", datetime(2024, 1, 2, 13, 30)], [1, "7", None]]
    frame = load(workbook(Data=rows), model="lda").frame
    np.testing.assert_equal(frame["x"].to_numpy(), [1.5, np.nan, 7])
    assert frame["at"][1] == datetime(2024, 1, 2, 13, 30)


def test_a_cell_in_the_far_corner_is_refused(refusal, workbook):
    path = workbook(Data=TABLE)
    book = openpyxl.load_workbook(path)
    book["Data"]["XFD1048576"] = "stray"
    book.save(path)
    assert "limit" in refusal(path)


def test_content_decides_the_format(load, refusal, workbook):
    assert load(workbook(Data=TABLE).read_bytes(), file="really_excel.csv").info.rows == 3
    assert load("y\tp\n1\t.9\n0\t.1\n", file="really_text.xls").info.rows == 2
    assert "as a workbook" in refusal(b"PK\x03\x04 cut short", file="d.xlsx")
