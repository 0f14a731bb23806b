import re

from evalreport.report import render_index
from evalreport.report.index import IndexEntry
from evalreport.results.estimates import Estimate
from evalreport.results.tracking import Change

NOW = "2026-03-10T12:00:00+00:00"


def entry(name, created="2026-03-08T11:00:00+00:00", **fields):
    estimate = Estimate(value=0.8312, low=0.81, high=0.85)
    return IndexEntry(name=name, created=created, model="forest", metric="ROC AUC", estimate=estimate, **fields)


def test_failures_come_first(words_of):
    entries = [entry("a", gates="passed"), entry("b", gates="failed"), entry("c", error="No data."), entry("d")]
    page = render_index(entries, NOW)
    assert re.findall(r'href="\./(\w)\.html"', page) == ["c", "b", "a", "d"]
    assert "2 of 4 reports need attention" in words_of(page)
    assert "No data. The page and the figures above are from an earlier run." in words_of(page)


def test_a_row_has_its_headline_change_trend_and_age(words_of):
    drop = Change(model="forest", metric="roc_auc", previous=0.9, difference=-0.07, low=-0.1, high=0, verdict="worse")
    page = render_index([entry("a", change=drop, trend=[0.9, None, 0.83])], NOW)
    assert "ROC AUC 0.831 0.810 to 0.850 −0.070 worse 2 days 8 Mar 2026" in words_of(page)
    first, last = (point.split(",") for point in re.search(r'points="([^"]+)"', page)[1].split())
    assert float(first[0]) < float(last[0])
    assert float(first[1]) < float(last[1])  # a fall goes down the page


def test_a_config_that_never_ran_has_no_link():
    page = render_index([IndexEntry(name="new", error="No data.")], NOW)
    assert "Run failed" in page
    assert "new.html" not in page


def test_names_stay_text():
    page = render_index([entry("a b#c", title="<script>{{7*7}}")], NOW)
    assert "<script" not in page
    assert '<a href="./a%20b%23c.html">&lt;script&gt;{{7*7}}</a>' in page


def test_an_empty_folder():
    assert "no report in this folder" in render_index([], NOW)
