"""Starting the dashboard and using it in Chromium, for tests and benchmarks."""

import math
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CHROMIUM = os.environ.get("DAGSCOPE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
DAGSCOPE = (sys.executable, "-m", "dagscope_dashboard", "--no-browser", "--port")
PATIENCE_MS = 180_000
GRID_ROW_HEIGHT = 35
expect.set_options(timeout=60_000)

# Sliders and charts hold a change back for up to 200 ms, so a page is not idle while such a timer is set.
TRACK_SHORT_TIMERS = """{
  const [set, clear, timers] = [setTimeout, clearTimeout, (window.shortTimers = new Set())];
  window.setTimeout = (act, delay, ...given) => {
    const timer = set(() => { timers.delete(timer); act(...given); }, delay);
    if (!(delay > 250)) timers.add(timer);
    return timer;
  };
  window.clearTimeout = window.clearInterval = (timer) => { timers.delete(timer); clear(timer); };
}"""
# A background task runs only when the browser has no other.
UNTIL_IDLE = """async () => {
  for (let idleFrames = 0; idleFrames < 2; idleFrames = shortTimers.size ? 0 : idleFrames + 1) {
    for (const animation of document.getAnimations()) {
      if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
    }
    await new Promise(requestAnimationFrame);
    await scheduler.postTask(() => {}, {priority: "background"});
  }
  return true;
}"""
DRAWN = """() => document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""


@contextmanager
def served(log, command=DAGSCOPE, port=None, **environment):
    """Run a command that ends with a port flag, in the log's folder, and give its address."""
    port = port or free_port()
    apart = {
        # A closed local port as the mirror keeps every server away from the examples' real addresses.
        "DAGSCOPE_EXAMPLES_MIRROR": "http://127.0.0.1:9",
        "DAGSCOPE_EXAMPLES_DIR": str(log.parent),
        "DAGSCOPE_AUTOSAVE_DIR": str(log.parent / "autosaves"),
    }
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, str(port)],
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env=os.environ | apart | environment,
        )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic", *flags]
        )
        yield browser
        browser.close()


class Traffic:
    """What a page has asked of its server and not yet got: a run of the script, or a file."""

    # The server is silent about a run of a fragment that has left the page since.
    DROPPED_AFTER_SECONDS = 15

    def __init__(self, page):
        self.events = 0
        self._start_afresh()
        page.on("websocket", self._follow)
        page.on("request", self._note_request)
        page.on("requestfinished", self._note_answer)
        page.on("requestfailed", self._note_answer)

    @property
    def pending(self):
        return self._running or self._upload_addresses or self._requests or time.monotonic() < self._due

    def _start_afresh(self):
        self._running, self._due, self._upload_addresses, self._requests = False, 0.0, 0, set()

    def _follow(self, socket):
        self._start_afresh()
        socket.on("framesent", self._note_sent)
        socket.on("framereceived", self._note_received)

    def _note_sent(self, frame):
        self.events += 1
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script"):
            wait = self.DROPPED_AFTER_SECONDS if message.rerun_script.fragment_id else math.inf
            self._due = time.monotonic() + wait
        elif message.HasField("file_urls_request"):
            self._upload_addresses += 1

    def _note_received(self, frame):
        self.events += 1
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):  # Every run starts with one.
            self._running, self._due = True, 0.0
        elif message.HasField("script_finished"):
            self._running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        elif message.HasField("file_urls_response"):
            self._upload_addresses -= 1

    def _note_request(self, request):
        # Uploads, and the code of elements that Streamlit loads on first use.
        if request.resource_type in ("xhr", "script"):
            self.events += 1
            self._requests.add(request)

    def _note_answer(self, request):
        if request in self._requests:
            self.events += 1
            self._requests.remove(request)


class Tab:
    """One browser tab on the dashboard. ``faults`` gathers console errors and requests to other hosts.

    Tabs of a browser share nothing. Given a browser context in its place, they share its storage.
    """

    def __init__(self, browser, url, **window):
        self.page = browser.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.add_init_script(TRACK_SHORT_TIMERS)
        self.page.on("console", self._check_message)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._check_request)
        self._traffic = Traffic(self.page)
        self.open(url, **window)

    def open(self, url, width=1280, height=900, theme="light"):
        self.faults = []
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        self.page.goto(url)
        return self

    def forget(self, url):
        """End the session, and clear what the dashboard at ``url`` keeps in the browser."""
        self.page.mouse.up()
        self.page.goto(f"{url}/_stcore/health")
        self.page.mouse.move(0, 0)
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.context.clear_cookies()

    def _check_message(self, message):
        if message.type == "error" or "deprecat" in message.text.lower():
            self.faults.append(message.text)

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            self.faults.append(f"request to {request.url}")

    def settle(self):
        """Wait until all that the page asked is answered and drawn, and check that it did not crash."""
        self.page.bring_to_front()  # Behind another tab, it is painted once a second.
        self.page.wait_for_selector('h1, [data-testid="stException"]')
        deadline, events = time.monotonic() + PATIENCE_MS / 1000, None
        while events != self._traffic.events:
            while self._traffic.pending:
                assert time.monotonic() < deadline, "The server has not answered"
                self.page.wait_for_timeout(20)
            assert time.monotonic() < deadline, "The page keeps running"
            events = self._traffic.events
            self.page.wait_for_function(DRAWN)
            self.page.wait_for_function(UNTIL_IDLE)
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, crashes
        return self

    def go(self, name):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()
        return self.settle()

    def choose(self, label, option):
        return self.pick(label, option).settle()

    def pick(self, label, option):
        """Choose, without waiting for the work that this starts."""
        box = self.page.get_by_role("combobox", name=label)
        offer = self.page.get_by_role("option", name=option, exact=True)
        # The list closes when the page scrolls, so the scroll must be over before it opens.
        box.scroll_into_view_if_needed()
        self.page.wait_for_function(UNTIL_IDLE)
        box.click()
        box.fill(option)
        self.page.wait_for_function(UNTIL_IDLE)
        offer.click()
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def upload(self, *paths):
        self.go("Data").page.locator('input[type="file"]').first.set_input_files(list(paths))
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as pending:
            self.page.get_by_role("button", name=name).first.click()
        return pending.value.path().read_bytes()

    def select_cell(self, grid, row, column=0):
        """A grid is a canvas, which takes the focus some frames after a click or a key.

        Until then, keys go to the widget that had it before. Columns count from the first that is drawn.
        """
        grid.scroll_into_view_if_needed()
        self.settle()
        grid.click(position={"x": 20, "y": GRID_ROW_HEIGHT * (row + 1.5)})
        for place in range(column + 1):
            if place:
                self.page.keyboard.press("ArrowRight")
            expect(grid.get_by_test_id(f"glide-cell-{place}-{row}")).to_be_focused()
        return self

    def move_lambda(self, stops):
        slider = self.page.get_by_test_id("stSidebar").get_by_role("slider")
        for _ in range(abs(stops)):
            slider.press("ArrowRight" if stops > 0 else "ArrowLeft")
        return self.settle()

    @property
    def graph(self):
        return self.page.locator(".graph-view").first

    def drawn_edges(self):
        """The (source, target) of each edge in the first graph on the page."""
        expect(self.graph).to_have_attribute("data-settled", "true")
        return {tuple(edge) for edge in self.graph.evaluate("element => element.view.drawnEdges()")}

    def text(self):
        return self.page.get_by_test_id("stApp").inner_text().replace("\u2060", "")
