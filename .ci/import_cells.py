"""Shows the imports that a page's examples need, so that they run when copied.

A notebook that defines a name cannot import it too, so these imports are prose, and do not run in it.
"""

import ast
import builtins
import re
import subprocess
import symtable
import sys
from collections.abc import Iterator
from pathlib import Path

from notebooks import NOTEBOOK_DIRECTORY, ROOT, Cell, get_directives, get_source, is_shown, make_cell

import robust_uncertainty
from robust_uncertainty import evaluation, studies


def find_global_names(code: str) -> tuple[set[str], set[str]]:
    """Return the global names that `code` defines, and those that it uses."""

    def list_used_names(table: symtable.SymbolTable) -> Iterator[str]:
        yield from (
            each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()
        )
        for child in table.get_children():
            yield from list_used_names(child)

    symbol_table = symtable.symtable(code, "cell", "exec")
    defined = {
        each.get_name() for each in symbol_table.get_symbols() if each.is_assigned() or each.is_imported()
    }
    return defined, set(list_used_names(symbol_table))


def find_public_module(module: str, name: str) -> str:
    """Return the module from which a user would import `name`."""
    for package in (robust_uncertainty, evaluation, studies):
        if name in package.__all__ and getattr(getattr(package, name), "__module__", None) == module:
            return package.__name__
    return module


def list_import_lines(cell: Cell, module: str) -> Iterator[tuple[str, str]]:
    """Yield each name that `cell` imports or exports, with the line that imports it."""
    if get_directives(cell) & {"export", "exports"}:
        for name in find_global_names(get_source(cell))[0]:
            yield name, f"from {find_public_module(module, name)} import {name}"
    for node in ast.parse(get_source(cell)).body:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            origin = f"from {find_public_module(node.module, alias.name)} " if hasattr(node, "module") else ""
            yield alias.asname or alias.name.split(".")[0], f"{origin}import {ast.unparse(alias)}"


def add_import_cell(path: Path, cells: list[Cell]) -> list[Cell]:
    cells = [cell for cell in cells if cell["id"] != "imports"]
    module = ".".join(["robust_uncertainty", *path.relative_to(NOTEBOOK_DIRECTORY).with_suffix("").parts])
    lines: dict[str, str] = {}
    known = {*vars(builtins), "__conditional_annotations__"}
    needed = set()
    first_index = None
    for index, cell in enumerate(cells):
        if cell["cell_type"] != "code" or re.search(r"^\s*%(%sh|pip)", get_source(cell), re.M):
            continue
        if not is_shown(cell):
            lines |= list_import_lines(cell, module)
            continue
        defined, used = find_global_names(get_source(cell))
        known |= defined
        if undefined := used - known:
            if hidden_names := undefined - set(lines):
                raise SystemExit(
                    f"{path}: an example uses {sorted(hidden_names)}, which only a hidden cell defines"
                )
            needed |= {lines[name] for name in undefined}
            first_index = first_index or index
    if needed:
        sort_command = [sys.executable, "-m", "ruff", "check", "--select=I", "--fix-only", "--quiet", "-"]
        block = subprocess.check_output(
            sort_command, input="\n".join(sorted(needed)) + "\n", text=True, cwd=ROOT
        )
        cells.insert(first_index, make_cell("markdown", "imports", f"```python\n{block}```"))
    return cells
