import json
import re
from xml.etree import ElementTree

import altair as alt
import msgspec
import pytest

from evalreport.protocols.analysis import sections
from evalreport.report import render_page


def section_names(page):
    return re.findall(r'<section id="(\w+)"', page)


def test_no_developer_text_or_raw_number(run, page_of, words_of):
    page = page_of(run)
    text = words_of(page).replace(words_of(page, "reproduce") if 'id="reproduce"' in page else "\0", "")
    assert not re.findall(
        r".{0,30}(?:\bNone\b(?! of)|\bnan\b|\binf\b|\de[+-]\d|\.\d{7}|\.\.| [,.;:] |\(\)).{0,30}", text
    )
    assert not re.findall(r"\w[a-z)]\.[A-Z][a-z]+", text), "a space is missing between two sentences"


def test_every_chart_is_drawn_ahead_in_real_colours(run, page_of):
    page = page_of(run)
    plots = re.findall(r'<div class="plot" role="img" aria-label="[^"]+">(.*?)</div>', page, re.S)
    assert len(plots) == page.count('<figure class="chart">') > 0
    for plot in plots:
        groups = [node for node in ElementTree.fromstring(plot).iter() if "role-mark" in node.get("class", "")]
        assert any(len(group) for group in groups)
        assert not re.search(r"NaN|var\(| style=| id=", plot)


@pytest.mark.parametrize("name", ["rivals", "regressed"])
def test_specs_are_valid_vega_lite(name, page_of):
    specs = [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', page_of(name))]
    kinds = {tuple(layer["name"] for layer in spec["layer"]): spec for spec in specs}
    assert len(kinds) >= 6
    for spec in kinds.values():
        alt.LayerChart.validate(spec)


def test_every_section_is_drawn_by_some_run(page_of):
    drawn = {name for run in ("iris", "rivals", "tiny", "regressed") for name in section_names(page_of(run))}
    assert drawn == set(sections())


def test_sections_are_picked_and_ordered(results_of, renderer):
    results = msgspec.structs.replace(results_of("iris"), sections=["data", "threshold", "metrics", "data"])
    assert section_names(renderer.page(results)) == ["data", "metrics"]  # three classes have no threshold


def test_a_page_without_a_section_says_why(results_of, renderer, words_of):
    results = msgspec.structs.replace(results_of("iris"), sections=["threshold", "gates"])
    assert "none of the sections that the config asks for (threshold and gates)" in words_of(renderer.page(results))


def test_a_failed_gate_leads_whatever_the_sections(results_of, renderer, words_of):
    results = msgspec.structs.replace(results_of("regressed"), sections=["data"])
    text = words_of(renderer.page(results))
    assert text.index("This run failed its gate") < text.index(results.gates[0].message) < text.index("The data")


def test_the_page_is_a_function_of_the_results(results_of, page_of):
    page_of("rivals")  # so that the shared process has drawn something else
    assert render_page(results_of("iris")) == page_of("iris")


def test_sizes(results_of, page_of):
    static = render_page(results_of("iris"), static=True)
    assert "<script" not in static
    assert static.count("<svg xmlns") == page_of("iris").count('<figure class="chart">')
    assert len(static.encode()) <= 300_000
    assert len(page_of("iris").encode()) <= 1_500_000
    assert len(page_of("hundred").encode()) < 3_000_000
    assert len(page_of("thousand").encode()) < 3_000_000


def test_the_page_names_its_maker_and_its_licences(page_of):
    page = page_of("iris")
    assert '<meta name="generator" content="evalreport">' in page[:1000]
    assert "default-src 'none'" in page[:1000]
    assert "University of Washington Interactive Data Lab" in page
