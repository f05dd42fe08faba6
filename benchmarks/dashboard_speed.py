"""The dashboard in Chromium, beside the least that Streamlit can do: moving λ, starting, and --help."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from common import best_time, print_table
from dagscope_dashboard.resources import CONFIG

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from dashboard_driver import DAGSCOPE, Tab, chromium, served

SLIDER_PAGE = """
import streamlit as st
st.sidebar.select_slider(f"at {st.session_state.get('stop')}", range(40), 20, key="stop")
"""
CHART_PAGE = """
import plotly.graph_objects as go
import streamlit as st
st.plotly_chart(go.Figure(go.Scatter(x=[1, 2, 3], y=[2, 1, 3])))
"""
# From a click on the slider's track to the first frame that holds the answer. The clock starts at the
# press, since a drag would let the graph, which follows the thumb, be done before the release.
STOPWATCH = """(element, watched) => {
  window.elapsed = new Promise((resolve, reject) => {
    setTimeout(() => reject("the page did not answer"), 20000);
    const read = () => watched === "graph" ? element.dataset.drawn : element.textContent;
    const before = read();
    addEventListener("pointerdown", (press) => {
      const observer = new MutationObserver(() => {
        if (read() === before) return;
        observer.disconnect();
        const stop = () => resolve(performance.now() - press.timeStamp);
        // The canvas is painted within a frame already; a label waits for the next.
        if (watched === "graph") setTimeout(stop); else requestAnimationFrame(stop);
      });
      observer.observe(element, {attributes: true, characterData: true, childList: true, subtree: true});
    }, {capture: true, once: true});
  });
}"""


def bare_streamlit(folder: Path, source: str) -> tuple[str, ...]:
    (folder / "page.py").write_text(source)
    # The yardstick gets the dashboard's own server settings, some of which save time.
    shutil.copytree(CONFIG.parent, folder / ".streamlit", dirs_exist_ok=True)
    return (sys.executable, "-m", "streamlit", "run", "page.py", "--server.headless=true", "--server.port")


def slider_trip(
    browser: Browser, folder: Path, command: tuple[str, ...], watched: str, preview: bool = True
) -> float:
    """The median over clicks on 16 stops. Without ``preview``, the browser holds no picture at a click."""
    with served(folder / "log", command) as url:
        page = Tab(browser, f"{url}/graph" if command is DAGSCOPE else url).page
        slider = page.get_by_test_id("stSidebar").get_by_test_id("stSlider")
        target = (
            page.locator(".graph-view[data-drawn]") if watched == "graph" else slider.locator("label").first
        )
        target.wait_for()
        if not preview:
            target.evaluate("graph => { graph.preview.fetchAhead = () => {}; }")
        slider.hover()
        page.wait_for_timeout(3000)
        track, times = slider.bounding_box(), []
        for step in range(16):
            thumb = slider.get_by_test_id("stSliderThumbValue").locator("..").bounding_box()
            y = thumb["y"] + thumb["height"] / 2
            if not preview:
                target.evaluate("graph => graph.preview.frames.clear()")
            target.evaluate(STOPWATCH, watched)
            page.mouse.click(track["x"] + track["width"] * (0.1 + 0.05 * (step * 3 % 16)), y)
            times.append(page.evaluate("window.elapsed") / 1000)
            page.wait_for_timeout(900)
        page.close()
    return statistics.median(times)


def first_picture(browser: Browser, folder: Path, command: tuple[str, ...], picture: str) -> float:
    """From starting the command to the picture on screen: the median of five."""
    times = []
    for _ in range(5):
        started = time.perf_counter()
        with served(folder / "log", command) as url:
            page = Tab(browser, f"{url}/graph" if command is DAGSCOPE else url).page
            page.wait_for_function(picture, polling=10)
            times.append(time.perf_counter() - started)
            page.close()
    return statistics.median(times)


def help_time(*command: str) -> float:
    return best_time(lambda: subprocess.run([sys.executable, *command, "--help"], capture_output=True), 5)


def main() -> None:
    graph = """[...document.querySelectorAll('[data-testid=stBidiComponentIsolated]')]
        .some((host) => host.shadowRoot?.querySelector('[data-drawn]'))"""
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        slider = slider_trip(browser, folder, bare_streamlit(folder, SLIDER_PAGE), "label")
        pairs = {
            "λ to redrawn graph; a page with only a slider": (
                slider_trip(browser, folder, DAGSCOPE, "graph"),
                slider,
            ),
            "the same, at a stop that was not fetched ahead": (
                slider_trip(browser, folder, DAGSCOPE, "graph", preview=False),
                slider,
            ),
            "start to first graph; a page with one plotly chart": (
                first_picture(browser, folder, DAGSCOPE, graph),
                first_picture(
                    browser,
                    folder,
                    bare_streamlit(folder, CHART_PAGE),
                    "!!document.querySelector('.scatterlayer')",
                ),
            ),
            "`--help`; Streamlit's": (help_time("-m", "dagscope_dashboard"), help_time("-m", "streamlit")),
        }
    rows = [
        (task, f"{ours:.3f} s", f"{bare:.3f} s", f"{ours / bare:.2f}") for task, (ours, bare) in pairs.items()
    ]
    print_table(("task; yardstick", "dagscope", "yardstick", "ratio"), rows)


if __name__ == "__main__":
    main()
