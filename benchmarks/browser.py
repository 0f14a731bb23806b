"""Pages timed in Chromium."""

import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# From the start of navigation to the end of the first frame that holds a chart.
_WATCH = """
const look = () => {
  if (document.querySelector("figure svg, svg.main-svg")) setTimeout(() => (window.firstChart = performance.now()));
  else requestAnimationFrame(look);
};
requestAnimationFrame(look);
"""
# The slowest of fifty moves, with the layout that each one causes.
_SLIDE = """() => {
  const slider = document.querySelector("input[type=range]");
  return Math.max(...Array.from({ length: 50 }, (_, step) => {
    const start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.getBoundingClientRect();
    return performance.now() - start;
  }));
}"""


def _first_chart(browser: Browser, path: Path) -> float:
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.add_init_script(_WATCH)
        page.goto(path.as_uri())
        while (milliseconds := page.evaluate("window.firstChart")) is None:
            page.wait_for_timeout(50)
        return milliseconds


def page_times(ours: Path, theirs: Path) -> tuple[float, float, float]:
    """Milliseconds to the first chart of each page, and for a move of our threshold slider."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        rounds = [[_first_chart(browser, path) for path in (ours, theirs)] for _ in range(7)]
        page = browser.new_context(offline=True).new_page()
        page.goto(ours.as_uri())
        page.locator("input[type=range]").scroll_into_view_if_needed()
        page.wait_for_timeout(2000)
        first, second = map(statistics.median, zip(*rounds, strict=True))
        return first, second, page.evaluate(_SLIDE)
