"""Reads the notebooks as the site shows them, for the scripts beside this one and for the tests."""

import json
import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOK_DIRECTORY = ROOT / "nbs"
SITE_DIRECTORY = ROOT / "_docs"

Cell = dict[str, Any]


def list_notebooks() -> list[Path]:
    return sorted(
        path for path in NOTEBOOK_DIRECTORY.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
    )


def list_manual_pages() -> list[Path]:
    """Return the paths of the pages in the sidebar. The other notebooks are on the site too, but only links lead to them."""
    sidebar = (ROOT / "_quarto.yml").read_text("utf-8").split("  sidebar:")[1]
    return [NOTEBOOK_DIRECTORY / cell_id for cell_id in re.findall(r"[\w/]+\.ipynb", sidebar)]


def get_page_path(notebook: Path) -> Path:
    return SITE_DIRECTORY / notebook.relative_to(NOTEBOOK_DIRECTORY).with_suffix(".html")


def read_cells(path: Path) -> list[Cell]:
    return json.loads(path.read_text("utf-8"))["cells"]


def make_cell(cell_type: str, cell_id: str, text: str) -> Cell:
    output_fields = {"execution_count": None, "outputs": []} if cell_type == "code" else {}
    return {
        "cell_type": cell_type,
        "id": cell_id,
        "metadata": {},
        "source": text.splitlines(True),
        **output_fields,
    }


def get_source(cell: Cell) -> str:
    return "".join(cell["source"])


def get_directives(cell: Cell) -> set[str]:
    return set(re.findall(r"^#\| (.*)", get_source(cell), re.M))


def is_shown(cell: Cell) -> bool:
    """Return whether `cell` is code for a reader to copy, which the package's folded source is not."""
    directives = get_directives(cell)
    is_hidden = any(re.match("hide|export|default_exp|echo: false", directive) for directive in directives)
    return cell["cell_type"] == "code" and (not is_hidden or "fold: false" in directives)


def has_assertion(code: str) -> bool:
    return bool(re.search(r"^\s*(assert |[\w.]*(assert_\w+|test_eq|test_fail)\()", code, re.M))


def is_test(code: str) -> bool:
    """Return whether `code` tests the package. An assertion about sympy is a step of a derivation."""
    return has_assertion(code) and not re.search(r"\bsp\.|assert_same|\.subs\(", code)


def list_shown_code(cells: list[Cell]) -> list[tuple[str, str]]:
    """Return the language and the text of each example on a page: code cells, and Python within the prose."""
    blocks = []
    for cell in cells:
        if cell["cell_type"] == "markdown":
            blocks += [
                ("python", code) for code in re.findall(r"```python\n(.*?)```", get_source(cell), re.S)
            ]
        elif is_shown(cell):
            is_shell = get_source(cell).startswith("%%sh\n")
            blocks.append(("sh" if is_shell else "python", get_source(cell).removeprefix("%%sh\n")))
    return blocks
