"""The Study page on a real study, beside a page with only a slider, and the library beside its peers.

    python benchmarks/study_speed.py STUDY

STUDY is ABIDE's folder, or an analysis of it that was saved with its graph, which spares the learning.
"""

import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Locator

import dagscope
from common import best_time, print_table
from dagscope.analysis import Analysis, Picture
from dagscope.data import COORDINATES, positions
from dagscope.publish import Shown, draw, scene_of
from dashboard_speed import SLIDER_PAGE, Tab, bare_streamlit, chromium, served, slider_trip

TEST, ADJUST = "group", ["age", "mean_fd"]
#: Between clicks, as a person would pause. The browser fetches pictures ahead meanwhile.
PAUSE_MS = 1500
# From the release of a click until the new picture has been painted, and until the whole page has.
STOPWATCH = """(view) => {
  const app = document.querySelector("[data-testid=stApp]");
  const painted = (click, element, attribute, isDone) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!isDone(element.getAttribute(attribute))) return;
      observer.disconnect();
      requestAnimationFrame(() => scheduler.postTask(
        () => resolve(performance.now() - click.timeStamp), {priority: "user-blocking"}));
    });
    observer.observe(element, {attributeFilter: [attribute]});
  });
  window.elapsed = new Promise((resolve) => addEventListener("pointerup", (click) => resolve(Promise.all([
    painted(click, view, "data-drawn", () => true),
    painted(click, app, "data-test-script-state", (state) => state === "notRunning"),
  ])), {capture: true, once: true}));
}"""


def page_times(browser: Browser, folder: Path, saved: Path) -> dict[str, np.ndarray]:
    """For each kind of change, the median seconds to the picture and to the whole page. No test repeats."""
    with served(folder / "log") as url:
        tab = Tab(browser, url).settle().upload(saved).go("Study").choose("Test", TEST)
        tab.page.set_default_timeout(30_000)

        def timed(target: Locator) -> np.ndarray:
            tab.page.locator(".brain-view").evaluate(STOPWATCH)
            tab.page.wait_for_timeout(PAUSE_MS)
            target.click()
            seconds = np.array(tab.page.evaluate("window.elapsed")) / 1000
            tab.settle().page.locator("h1").click()
            return seconds

        def offered(label: str, option: str) -> Locator:
            box = tab.settle().page.get_by_role("combobox", name=label)
            box.click()
            box.fill(option)
            tab.settle()
            return tab.page.get_by_role("option", name=option, exact=True)

        views = ("Ring", "Networks", "One region", "3-D", "Brain")
        times = {
            "the view": [timed(tab.page.get_by_role("radio", name=name)) for name in views],
            "the test": [timed(offered("Test", name)) for name in ("age", "sex", "site", "mean_fd")],
            "the covariates": [
                timed(offered("Adjust for", name)) for name in ("age", "sex", "site", "group")
            ],
        }
        tab.page.locator(".brain-view").evaluate("view => { view.preview.fetchNext = () => {}; }")
        # A test of which no picture has been drawn yet.
        tab.choose("Test", "age").choose("Adjust for", "mean_fd").page.keyboard.press("Escape")
        times["the view, not fetched ahead"] = [
            timed(tab.page.get_by_role("radio", name=name)) for name in views[:-1]
        ]
        tab.page.close()
    return {change: np.median(seconds, axis=0) for change, seconds in times.items()}


def library_pairs(analysis: Analysis, result: dagscope.Result) -> dict[str, tuple[Callable, Callable]]:
    import matplotlib.pyplot as plt
    import statsmodels.api as sm
    from nilearn.plotting import plot_connectome

    facts, edges = result.dataset.domain_facts, result.edges.head(analysis.view.most_arrows)
    weights = result.parameters.weights["weight"].to_numpy().reshape(len(result.edges), -1)
    design = sm.add_constant(np.column_stack([facts[TEST] == facts[TEST].iloc[0], facts[ADJUST]]))
    matrix = np.zeros((len(result.variables),) * 2)
    matrix[tuple(positions(edges[end], result.variables) for end in ("source", "target"))] = edges["strength"]

    def nilearns_figure() -> None:
        places = result.dataset.variable_facts[COORDINATES].to_numpy()
        plot_connectome(matrix + matrix.T, places, display_mode="lzr")
        plt.savefig(io.BytesIO(), format="svg")
        plt.close("all")

    return {
        "testing every edge; statsmodels' OLS": (
            lambda: dagscope.associate(result, TEST, ADJUST),
            lambda: [sm.OLS(own, design).fit().pvalues for own in weights],
        ),
        "the brain figure as SVG; nilearn's plot_connectome": (
            lambda: draw(scene_of(analysis, result, Shown(result.edges)), Picture.BRAIN, analysis.study),
            nilearns_figure,
        ),
    }


def main(study: Path) -> None:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder, saved = Path(name), study
        if study.suffix != ".dagscope":
            dagscope.export(dagscope.learn(study), saved := folder / "study.dagscope")
        slider = slider_trip(browser, folder, bare_streamlit(folder, SLIDER_PAGE), "label")
        times = page_times(browser, folder, saved)
        pairs = {
            f"changing {change}, to {end}; a page with only a slider": (own[k], slider)
            for k, end in enumerate(("the picture", "the whole page"))
            for change, own in times.items()
        }
        analysis = dagscope.load_analysis(saved)
    for task, (ours, theirs) in library_pairs(analysis, analysis.graph).items():
        pairs[task] = best_time(ours, 3), best_time(theirs, 3)
    rows = [
        (task, f"{own:.3f} s", f"{peer:.3f} s", f"{own / peer:.2f}") for task, (own, peer) in pairs.items()
    ]
    print_table(("task; yardstick", "dagscope", "yardstick", "ratio"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
