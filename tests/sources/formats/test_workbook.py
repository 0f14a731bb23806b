from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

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


@pytest.mark.parametrize("ending", ["xlsx", "ods"])
def test_merged_cells_fill_their_range(load, tmp_path, ending):
    table = pd.DataFrame({"y": np.repeat([0, 1], 150), "k": range(300), "p": np.arange(300) / 300})
    table.set_index(["y", "k"]).to_excel(tmp_path / f"d.{ending}", startrow=2, startcol=1)
    assert load(tmp_path / f"d.{ending}").sample.truth.tolist() == table.y.tolist()


def test_a_merged_title_header_or_footnote_is_no_data(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Scores of March")
        sheet.merge_range("A2:A3", "y")
        sheet.merge_range("B2:C2", "Probability")
        for at, row in enumerate([["p", "q"], [0, 0.1, 0.3], [1, 0.2, 0.4]]):
            sheet.write_row(at + 2, at == 0, row)
        sheet.write("A6", 0)
        sheet.merge_range("B6:C6", 0.5)
        sheet.merge_range("A7:C7", "Source: the warehouse")
    assert load(tmp_path / "d.xlsx", model={"probability": "q"}).stored["m"].score.tolist() == [0.3, 0.4, 0.5]


def test_a_formula_without_a_value_is_refused_where_it_is_read(load, refusal, workbook):
    path = workbook(Data=[["y", "p", "q"], [1, 0.9, 0.9], [0, 0.2, "=B3"], ["Total", "=SUM(B2:B3)"]])
    assert load(path).info.rows == 2
    assert ':3 (sheet "Data"): column "q" holds a formula' in refusal(path, model={"probability": "q"})


@pytest.mark.parametrize("results", [[0, 0], [0, 0.5]])
def test_zeros_that_stand_in_for_results_are_refused(load, refusal, tmp_path, results):
    with xlsxwriter.Workbook(path := tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "p"])
        for at, result in enumerate(results):
            sheet.write(at + 1, 0, at)
            sheet.write_formula(at + 1, 1, f"=A{at + 2}/2", value=result)
    if any(results):
        assert load(path).stored["m"].score.tolist() == results
    else:
        assert "never calculated" in refusal(path)


@pytest.mark.parametrize("first", [45688, datetime(2025, 1, 31)])
def test_serial_numbers_in_the_time_are_dates(load, workbook, first):
    path = workbook(Data=[["y", "p", "day"], [1, 0.9, first], [0, 0.2, 45689.5]])
    assert load(path, time="day").time.tolist() == [datetime(2025, 1, 31), datetime(2025, 2, 1, 12)]


def test_a_heading_merged_across_the_table_is_no_class(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in {0: ["id", "y", "p"], 1: [1, 0, 0.2], 3: [2, 1, 0.7]}.items():
            sheet.write_row(at, 0, row)
        sheet.merge_range("A3:C3", "Second ward")
    assert load(tmp_path / "d.xlsx").stored["m"].score.tolist() == [0.2, 0.7]
