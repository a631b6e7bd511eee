"""Opens the built site in Chromium: every page fits a phone, and a search for each name finds its entry first."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

from notebooks import SITE_DIRECTORY
from playwright.sync_api import Page, sync_playwright
from reference_cells import find_entries

PHONE_WIDTH = 390
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# With every fold open, since a reader may open any.
PAGE_WIDTH_SCRIPT = """async () => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    await document.fonts.ready;
    return document.documentElement.scrollWidth;
}"""
FIRST_RESULT_SCRIPT = """query => {
    const link = document.querySelector(".aa-Item a[href]");
    return link && new URL(link.href).searchParams.get("q") == query && link.href;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def open_site() -> Iterator[Page]:
    """Yield a browser tab on a local server, since search does not work from files."""
    browser_path = (
        shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("Install Chromium or Chrome.")
    )
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE_DIRECTORY)) as server,
        sync_playwright() as driver,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        browser = driver.chromium.launch(executable_path=browser_path, args=OFFLINE_FLAGS)
        yield browser.new_page(
            base_url=f"http://127.0.0.1:{server.server_port}/", viewport={"width": PHONE_WIDTH, "height": 844}
        )
        server.shutdown()


def find_width_errors(tab: Page) -> Iterator[str]:
    for page in sorted(
        path.relative_to(SITE_DIRECTORY).as_posix() for path in SITE_DIRECTORY.rglob("*.html")
    ):
        tab.goto(page)
        if (width := tab.evaluate(PAGE_WIDTH_SCRIPT)) > PHONE_WIDTH:
            yield f"{page} is {width} px wide on a screen of {PHONE_WIDTH}"


def find_font_errors(tab: Page) -> Iterator[str]:
    tab.goto("likelihood/derivation.html")
    if not tab.evaluate(
        """document.fonts.load('1em "STIX Two Math"').then(fonts => fonts.length, () => 0)"""
    ):
        yield "the maths font does not load"


def find_search_errors(tab: Page) -> Iterator[str]:
    tab.goto("index.html")
    tab.click("#quarto-search button")
    # A method's bare name may find it in any class that has one.
    for query in dict.fromkeys(each for name in find_entries() for each in (name, name.split(".")[-1])):
        tab.fill(".aa-Input", query)
        first = urlsplit(tab.wait_for_function(FIRST_RESULT_SCRIPT, arg=query).json_value())
        if "/reference/" not in first.path or not f".{first.fragment}".endswith(f".{query.lower()}"):
            yield f"a search for {query} finds {first.path}#{first.fragment} first"


if __name__ == "__main__":
    with open_site() as tab:
        errors = [*find_width_errors(tab), *find_font_errors(tab), *find_search_errors(tab)]
    sys.exit("\n".join(errors) or None)
