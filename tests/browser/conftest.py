import pytest

from dashboard_driver import CHROMIUM, Tab, chromium, served

FLAGS = (
    # No page lives long enough to repay the optimising compiler, or frequent collections of its garbage.
    "--js-flags=--no-turbofan --no-flush-bytecode --min-semi-space-size=64 --initial-old-space-size=512",
    # Tabs that stand beside each other share their compiled scripts.
    "--process-per-site",
)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH, and DAGSCOPE_CHROMIUM is not set")
    with chromium(*FLAGS) as launched:
        yield launched


@pytest.fixture(scope="session")
def dashboard(browser, tmp_path_factory):
    """The address of a running dashboard, which must log no crash and no deprecation."""
    log = tmp_path_factory.mktemp("dashboard") / "server.log"
    with served(log, PYTHONWARNINGS="default::DeprecationWarning") as url:
        yield url
    logged = log.read_text()
    assert "Traceback" not in logged and "deprecat" not in logged.lower(), logged


@pytest.fixture(scope="session")
def spare_tabs():
    """Those of earlier tests. Having compiled Streamlit's and plotly's scripts, they take half the time."""
    return []


@pytest.fixture
def open_tab(browser, dashboard, spare_tabs):
    """Each tab is a new visitor's, unless it opens ``beside`` another, whose storage it then shares."""
    first_tabs, further_tabs = [], []

    def opened(url=dashboard, beside=None, **window):
        if beside:
            tab = Tab(beside.page.context, url, **window)
        elif spare_tabs:
            tab = spare_tabs.pop().open(url, **window)
        else:
            tab = Tab(browser.new_context(), url, **window)
        (further_tabs if beside else first_tabs).append(tab)
        return tab.settle()

    yield opened
    faults = [fault for tab in first_tabs + further_tabs for fault in tab.faults]
    for tab in further_tabs:
        tab.page.close()
    for tab in reversed(first_tabs):
        if not tab.page.is_closed():
            tab.forget(dashboard)
            spare_tabs.append(tab)
    assert not faults


@pytest.fixture
def tab(open_tab):
    return open_tab()
