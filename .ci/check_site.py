"""Checks the built site's files: links, outputs, figures, the network, and what each page puts on show."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from notebooks import (
    ROOT,
    SITE_DIRECTORY,
    get_page_path,
    has_assertion,
    is_test,
    list_manual_pages,
    list_notebooks,
    list_shown_code,
    read_cells,
)


@cache
def read_anchors(page: Path) -> set[str]:
    return set(re.findall(r'\bid="([^"]*)"', page.read_text("utf-8")))


def find_page_errors(page: Path) -> Iterator[str]:
    html = page.read_text("utf-8")
    for tag, url in re.findall(r'<(a|img|script|link)\b[^>]*?\b(?:href|src)="([^"]*)"', html):
        link = urlsplit(unescape(url))
        if link.scheme or link.netloc:
            if tag in ("script", "link") and link.scheme != "data":
                yield f"needs the network for {url}"
            continue
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        if not target.exists():
            yield f"has a broken link to {url}"
        elif (
            link.fragment and target.suffix == ".html" and unquote(link.fragment) not in read_anchors(target)
        ):
            yield f"has a link to a missing anchor, {url}"
    if "cell-output-error" in html or "cell-output-stderr" in html:
        yield "shows an error or a warning"
    if re.search(r'class="math [^"]*">\$', html):
        yield "has an equation that did not render"
    if re.search(r'<img\b(?![^>]*\balt="[^"])', html):
        yield "has a figure with no alt text"
    if "polygamma</m" in html:
        yield "writes ψ as polygamma"


def find_site_errors() -> Iterator[str]:
    for page in SITE_DIRECTORY.rglob("*.html"):
        yield from (f"{page.relative_to(SITE_DIRECTORY)} {error}" for error in find_page_errors(page))
    for styles in SITE_DIRECTORY.rglob("*.css"):
        if re.search(r"""(@import\s*|url\()["']?https?:""", styles.read_text("utf-8")):
            yield f"{styles.name} needs the network"
    yield from (
        f"{path.name} is missing from the site"
        for path in list_notebooks()
        if not get_page_path(path).exists()
    )
    for path in list_manual_pages():
        shown = [code for _, code in list_shown_code(read_cells(path))]
        if sum(map(is_test, shown)) > 1:
            yield f"{path.relative_to(ROOT)} shows more than one test"
        if path.parent.name in ("tutorials", "reference") and any(map(has_assertion, shown)):
            yield f"{path.relative_to(ROOT)} shows an assertion"
    for link in re.findall(r"\]\((?!http)([^)#]+)", (ROOT / "README.md").read_text("utf-8")):
        if not (ROOT / link).exists():
            yield f"README.md has a broken link to {link}"


if __name__ == "__main__":
    sys.exit("\n".join(sorted(set(find_site_errors()))) or None)
