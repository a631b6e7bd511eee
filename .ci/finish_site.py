"""Finishes the pages that Quarto built in `_docs`, and writes the search index."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from notebooks import NOTEBOOK_DIRECTORY, SITE_DIRECTORY, get_page_path, is_test, list_manual_pages
from reference_cells import find_entries, find_shared_methods, get_summary

MAX_SHORT_CELL_WORDS = 4  # A longer cell keeps a readable width, even if its table must then scroll


def get_relative_url(target: Path, page: Path) -> str:
    return Path(os.path.relpath(target, page.parent)).as_posix()


def get_page_url(notebook: Path) -> str:
    return get_page_path(notebook).relative_to(SITE_DIRECTORY).as_posix()


def parse_fragment(html: str) -> Any:
    return BeautifulSoup(html, "html.parser").contents[0]


def fold_block(code: Tag, text: str) -> None:
    code.find_parent(class_="code-copy-outer-scaffold").wrap(
        parse_fragment(f"<details><summary>{text}</summary></details>")
    )


def fold_code(main: Tag) -> None:
    """Fold the package's source, and every test except sympy's and the page's first."""
    has_test = False
    for code in main.select(".cell .cell-code"):
        cell = code.find_parent(class_="cell")
        text = code.get_text()
        if cell.get("data-exports") and cell.get("data-fold") != "false":
            public = re.findall(r"^(?:def|class) ([a-zA-Z]\w*)", text, re.M)
            names = public or re.findall(r"^(?:def |class )?(\w+)(?:\(|.* = )", text, re.M)
            fold_block(code, "Source of " + ", ".join(f"<code>{name}</code>" for name in names))
        elif is_test(text):
            if has_test:
                fold_block(code, "Test")
            has_test = True


def add_scroll_containers(main: Tag) -> None:
    for element in main.select('table, math[display="block"]'):
        element.wrap(parse_fragment(f'<{"div" if element.name == "table" else "span"} class="scrolls">'))
    for cell in main.select("td, tbody th"):
        if len(cell.get_text().split()) > MAX_SHORT_CELL_WORDS:
            cell["class"] = "sentence"
    for column in main.select("colgroup"):
        column.decompose()  # Pandoc's equal widths would give a short column as much room as a long one


def adjust_math_spacing(main: Tag) -> None:
    for application in main.select('mi + mo:-soup-contains("\u2061")'):
        application.parent["class"] = "function"  # Chromium leaves no space around a name such as log
    for formula in main.select('math[display="inline"]'):
        after = formula.next_sibling
        if isinstance(after, str) and after.startswith((".", ",", ":", ")")):
            formula.wrap(parse_fragment('<span class="text-nowrap">')).append(after[0])
            after.replace_with(after[1:])


def link_names(main: Tag, page: Path) -> None:
    """Link each public name in the prose to its reference entry."""
    for code in main.select(":is(p, li, td) > code"):
        name = code.get_text()
        if name in find_entries() and page != get_page_path(find_entries()[name]):
            code.wrap(
                parse_fragment(
                    f'<a href="{get_relative_url(get_page_path(find_entries()[name]), page)}#{name.lower()}"></a>'
                )
            )


def add_download_links(main: Tag, page: Path, notebook: Path) -> None:
    name = notebook.relative_to(NOTEBOOK_DIRECTORY)
    copy_path = SITE_DIRECTORY / "notebooks" / name
    [wheel] = SITE_DIRECTORY.glob("*.whl")
    copy_path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(notebook, copy_path)
    links = [f'<a href="{get_relative_url(each, page)}" download>' for each in (copy_path, wheel)]
    colab_link = f'<a href="{get_relative_url(SITE_DIRECTORY / "colab.html", page)}#on-colab">Colab</a>'
    if name.stem in ("index", "colab"):
        text = f"Download {links[1]}the wheel</a>, and install it with <code>pip install {wheel.name}</code>."
    else:
        text = f"To run this page, download {links[0]}its notebook</a> and {links[1]}the wheel</a>. Upload both to {colab_link}, and choose <em>Run all</em>."
    note = parse_fragment(f'<p class="downloads">{text}</p>')
    if name.stem in ("index", "colab") or name.parent.name == "tutorials":
        main.header.insert_after(note)
    elif main.select(".cell"):
        main.append(note)


def postprocess_page(page: Path) -> None:
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    # Quarto adds scripts for widgets to any page with a table, some of them remote. These pages have no widgets.
    for script in soup.select("script"):
        if script.get("src", "").startswith("http") or script.get_text().startswith("define('jquery'"):
            script.decompose()
    soup.head.append(
        parse_fragment(
            f'<link rel="stylesheet" href="{get_relative_url(SITE_DIRECTORY / "fonts/latin.css", page)}">'
        )
    )
    for link in soup.select('#TOC a[href*="."]'):
        link.string = link.get_text().split(".")[-1]  # a method stands under its class already
    fold_code(soup.main)
    add_scroll_containers(soup.main)
    adjust_math_spacing(soup.main)
    link_names(soup.main, page)
    if (notebook := NOTEBOOK_DIRECTORY / page.relative_to(SITE_DIRECTORY).with_suffix(".ipynb")).exists():
        add_download_links(soup.main, page, notebook)
    page.write_text(str(soup), "utf-8")


def build_search_index() -> Iterator[dict[str, Any]]:
    """Yield the manual's sections, and for the reference one item per name, titled with that name."""
    pages = {get_page_url(path) for path in list_manual_pages() if path not in find_entries().values()}
    for item in json.loads((SITE_DIRECTORY / "search.json").read_text("utf-8")):
        if item["href"].split("#")[0] in pages | {"changelog.html", "contributing.html"}:
            yield item
    soups = {
        path: BeautifulSoup(get_page_path(path).read_text("utf-8"), "html.parser")
        for path in set(find_entries().values())
    }
    for name, path in find_entries().items():
        entry_by_title = {name: name}
        if "." not in name:
            attributes = (
                soups[path]
                .find(id=name.lower())
                .select('table:has(th:-soup-contains("Attribute")) td:first-child > code')
            )
            entry_by_title |= {f"{name}.{code.get_text()}": name for code in attributes}
            entry_by_title |= {
                f"{name}.{method}": other for method, other in find_shared_methods(name).items()
            }
        for title, entry in entry_by_title.items():
            yield {
                "objectID": title,
                "href": f"{get_page_url(path)}#{entry.lower()}",
                "title": title,
                "section": title.split(".")[-1],
                "text": get_summary(entry).replace("`", ""),
            }


if __name__ == "__main__":
    for page_path in list(SITE_DIRECTORY.rglob("*.html")):
        postprocess_page(page_path)
    (SITE_DIRECTORY / "search.json").write_text(json.dumps(list(build_search_index())), "utf-8")
