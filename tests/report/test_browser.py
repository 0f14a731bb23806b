"""The page in a real Chromium."""

import os
import re
import shutil
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
MARKS_OF_EACH_CHART = "plots => plots.map(plot => plot.querySelectorAll('.role-mark:not([class*=hover]) > *').length)"
CLIPPED_LABELS = """texts => texts.filter(text => {
    const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    return own.width && (own.left < frame.left - 1 || own.right > frame.right + 1 || own.top < frame.top - 1);
}).map(text => text.textContent)"""

OVERFLOWING = """tables => tables.filter(table => {
    const spills = cell => cell.clientWidth > 1 && cell.scrollWidth > cell.clientWidth + 1;
    const cells = [...table.querySelectorAll('td, th')];
    return table.offsetWidth > table.parentElement.clientWidth + 1 || cells.some(spills);
}).map(table => table.ariaLabel)"""
BROKEN_WORDS = """tables => tables.flatMap(table => {
    const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
    while (walker.nextNode()) {
        const text = walker.currentNode;
        if (['thead', 'th'].some(tag => text.parentElement.closest(tag)?.offsetWidth === 1)) continue; // out of sight
        for (const word of text.data.matchAll(/(?<![\\w.,])[\\w.,%]{2,12}(?![\\w.,])/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(`${table.ariaLabel}: ${word[0]}`);
        }
    }
    return broken;
})"""
PLACES = {"desktop": (1200, "screen"), "A4": (680, "print"), "phone": (375, "screen")}  # A4 is 180 mm within margins


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser, page_of, tmp_path):
    """Open a run's page offline. Any request, dialog or console message fails the test."""
    faults = []

    def visit(run, width=1000, **options):
        context = browser.new_context(offline=True, viewport={"width": width, "height": 800}, **options)
        tab = contexts.enter_context(context).new_page()
        path = tmp_path / f"{run}.html"
        path.write_text(page_of(run), encoding="utf-8")
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda fault: faults.append(str(fault)))
        tab.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        tab.goto(path.as_uri())
        return tab

    with ExitStack() as contexts:
        yield visit
    assert faults == []


def wake_every_chart(tab):
    tab.set_viewport_size({"width": tab.viewport_size["width"], "height": 30_000})
    expect(tab.locator("figure.chart:not(.live)")).to_have_count(0, timeout=30_000)


def wake(figure):
    figure.scroll_into_view_if_needed()
    expect(figure).to_have_class("chart live")
    return figure


def copied(tab, figure):
    tab.evaluate("() => addEventListener('copy', event => { window.copied = event.clipboardData.getData('text') })")
    figure.get_by_role("button", name="Copy").click()
    return [line.split("\t") for line in tab.evaluate("() => window.copied").split("\n")]


@pytest.mark.parametrize("name", ["iris", "mixed", "hostile", "hundred", "regressed", "tiny"])
def test_on_a_phone_every_chart_is_drawn_alike_with_and_without_scripts(visit, name):
    ahead = visit(name, width=375, java_script_enabled=False).locator(".plot").evaluate_all(MARKS_OF_EACH_CHART)
    tab = visit(name, width=375)
    wake_every_chart(tab)
    assert min(ahead) > 0
    assert tab.locator(".plot").evaluate_all(MARKS_OF_EACH_CHART) == ahead
    assert tab.locator(".plot text").evaluate_all(CLIPPED_LABELS) == []
    assert tab.evaluate("() => document.documentElement.scrollWidth") == 375


def test_no_table_overflows_or_breaks_an_ordinary_word(visit, run):
    tab = visit(run, java_script_enabled=False)
    tab.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    tables = tab.locator(".table table")
    for place, (width, media) in PLACES.items():
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        assert tables.evaluate_all(OVERFLOWING) == [], place
        assert run == "hostile" or tables.evaluate_all(BROKEN_WORDS) == [], place


def test_on_a_phone_each_of_many_metrics_has_its_own_heading(visit):
    cells = visit("defaults", width=375).locator("#metrics tbody tr").first.locator("td")
    headings = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
    assert len(headings) == 7
    assert headings[0] == '"ROC AUC"'
    assert all(interval.bounding_box()["height"] < 20 for interval in cells.locator("small").all())  # on one line


def test_without_scripts_the_operating_points_stand_in_for_the_slider(visit):
    tab = visit("rivals", java_script_enabled=False)
    expect(tab.locator("#threshold .body").get_by_role("table", name="Operating points")).to_be_visible()
    expect(tab.locator(".explorer")).to_be_hidden()


def test_hostile_names_stay_text(visit, hostile_names):
    tab = visit("hostile")
    wake_every_chart(tab)
    assert tab.locator("h1").inner_text() == hostile_names[0]
    shown = tab.locator("#data tbody th").all_inner_texts()
    assert {name.replace("\x0b", r"\x0b").replace("\u2028", r"\u2028") for name in hostile_names} <= set(shown)
    assert {"constructor", "{{7*7}}", "a.b[0]"} <= set(tab.locator("#confusion .plot text").all_text_contents())


def test_under_jenkins_policy_the_page_is_whole(browser, page_of):
    with browser.new_context(offline=True, color_scheme="dark") as context:
        tab = context.new_page()
        headers = {"Content-Security-Policy": JENKINS, "Content-Type": "text/html"}
        tab.route("**/*", lambda route: route.fulfill(body=page_of("rivals"), headers=headers))
        tab.goto("http://localhost/report.html")
        assert tab.evaluate("() => getComputedStyle(document.body).color") == "rgb(0, 0, 0)"  # bare, and not dark
        assert all(plot.bounding_box()["width"] == 400 for plot in tab.locator(".plot svg").all())
        expect(tab.locator(".stand-in table")).to_be_visible()
        expect(tab.locator("input:visible, select:visible, button:visible")).to_have_count(0)


def test_charts_follow_dark_mode_but_print_light(visit):
    tab = visit("rivals", color_scheme="dark")
    label = wake(tab.locator("#summary .chart")).locator(".texts_marks text").first
    expect(label).to_have_css("fill", "rgb(231, 235, 240)")
    tab.emulate_media(media="print")
    expect(label).to_have_css("fill", "rgb(26, 34, 44)")
    expect(tab.locator(".stand-in table")).to_be_visible()
    expect(tab.locator(".explorer")).to_be_hidden()
    assert tab.locator(".plot:visible").count() == tab.locator(".plot").count()


def test_tooltips_and_legend(visit):
    tab = visit("rivals")
    chart = wake(tab.locator("#roc .chart"))
    chart.locator(".plot").hover(position={"x": 150, "y": 60})
    expect(tab.locator("#vg-tooltip-element")).to_contain_text(re.compile(r"False positive rate: [\d.]+%"))
    expect(chart.locator('.hover_marks path[opacity="1"]')).to_have_count(1)
    chart.get_by_role("button", name="fair").press("Enter")
    expect(chart.locator('.curves_marks path[stroke="#1f6bb8"]')).to_have_attribute("opacity", "0.15")
    expect(chart.locator('.curves_marks path[stroke="#dd7711"]')).to_have_attribute("opacity", "1")


def test_the_slider_shows_exact_counts(visit, results_of):
    tab, points = visit("rivals"), results_of("rivals").threshold_study.points["fair"]
    dot = wake(tab.locator("#threshold .chart")).locator(".chosen_marks path")

    def shown(name):
        return float(tab.locator(f'[data-show="{name}"]').inner_text().replace(",", "").rstrip("%"))

    tab.locator('[name="model"]').select_option("fair")
    expect(dot).to_have_attribute("fill", "#dd7711")
    before = dot.get_attribute("transform")
    tab.get_by_label("Miss cost").fill("7")
    for _ in range(20):
        tab.get_by_role("slider").press("ArrowRight")
    hits, alarms = points.true_positives[points.current + 20], points.false_positives[points.current + 20]
    assert [shown(name) for name in ("hits", "alarms", "misses", "cleared")] == [hits, alarms, 150 - hits, 450 - alarms]
    assert shown("cost") == alarms + 7 * (150 - hits)
    shares = [hits / 150, hits / (hits + alarms), (hits + alarms) / 600]
    assert [shown(name) / 100 for name in ("recall", "precision", "flagged")] == pytest.approx(shares, abs=6e-4)
    expect(dot).not_to_have_attribute("transform", before)

    tab.get_by_role("button", name="Find the cheapest").click()
    counts = zip(points.true_positives, points.false_positives, strict=True)
    assert shown("cost") == min(alarms + 7 * (150 - hits) for hits, alarms in counts)


def test_the_slider_sums_each_rows_own_cost(visit, results_of):
    tab, points = visit("millions"), results_of("millions").threshold_study.points["a"]
    tab.get_by_label("Miss cost, times the row's “worth”").fill("2")
    tab.get_by_role("slider").press("ArrowLeft")
    total = 1_500_000 * points.false_positives[points.current - 1] + 2 * points.miss_costs[points.current - 1]
    expect(tab.locator('[data-show="cost"]')).to_have_text(f"{total:,.0f}")
    tab.get_by_role("button", name="Find the cheapest within the budget").click()
    expect(tab.locator('[data-show="flagged"]')).to_have_text("20.0%")


def test_the_matrix_and_the_worked_class_can_be_switched(visit):
    tab = visit("lopsided")
    tab.get_by_label("% of column").check()
    expect(tab.locator("#confusion .figures_marks text").nth(1)).to_have_text("20%")
    tab.get_by_label("Work it out for").select_option("b")
    expect(tab.locator(".case:visible")).to_contain_text("3 / (3 + 2)")


def test_charts_save_with_title_and_legend(visit):
    tab, saved = visit("rivals", color_scheme="dark"), {}
    for name in ("SVG", "PNG"):
        with tab.expect_download() as download:
            wake(tab.locator("#roc .chart")).get_by_role("button", name=name).click()
        saved[download.value.suggested_filename] = download.value.path().read_bytes()
    words = "".join(ElementTree.fromstring(saved["roc-curve.svg"]).itertext())
    assert all(text in words for text in ("ROC curve", "False positive rate", "strong AUC", "chance"))
    assert b"var(" not in saved["roc-curve.svg"]
    assert saved["roc-curve.png"].startswith(b"\x89PNG")
    assert len(saved["roc-curve.png"]) > 20_000


def test_tables_copy_as_numbers_and_never_as_formulas(visit, results_of):
    tab = visit("hostile")
    header, *rows = copied(tab, tab.locator("#classes .table").first)
    assert header[:5] == ["Class", "Precision", "Precision, low", "Precision, high", "Recall"]
    row = next(row for row in rows if row[0] == "'=1+1")
    results = results_of("hostile")
    wanted = (results.leaderboard[0], "recall", "=1+1")
    recall = next(one for one in results.metrics if (one.model, one.metric, one.label) == wanted)
    assert list(map(float, row[4:7])) == pytest.approx([recall.value, recall.low, recall.high], abs=6e-4)
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row)
