"""Writes the reference from the package's signatures, docstrings and comments on arguments.

In `nbs/reference`, a cell that starts with a heading such as `### RobustRegressor.fit` is that name's entry,
and is rewritten whole. The cells after it, up to the next entry, are its remarks and its example.
"""

import inspect
import re
import tomllib
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

from notebooks import NOTEBOOK_DIRECTORY, Cell, get_source, list_manual_pages, make_cell, read_cells

import robust_uncertainty
from robust_uncertainty import evaluation, studies
from robust_uncertainty.disturb.base import Disturbance

PUBLIC_OBJECTS = {
    name: getattr(package, name)
    for package in (robust_uncertainty, evaluation, studies)
    for name in package.__all__
    if not inspect.ismodule(getattr(package, name))
} | {"Disturbance": Disturbance}
SHARED_ARGUMENTS = tomllib.loads(Path(__file__).with_name("arguments.toml").read_text("utf-8"))


def parse_entry_name(cell: Cell) -> str | None:
    heading = re.match(r"###? (\w+)(\.\w+)?$", get_source(cell).partition("\n")[0])
    is_entry = cell["cell_type"] == "markdown" and heading and heading[1] in PUBLIC_OBJECTS
    return heading[1] + (heading[2] or "") if is_entry else None


@cache
def find_entries() -> dict[str, Path]:
    """Return each entry's page, in the manual's order."""
    pages = [path for path in list_manual_pages() if path.parent.name == "reference"]
    return {name: path for path in pages for cell in read_cells(path) if (name := parse_entry_name(cell))}


def resolve_name(name: str) -> Any:
    owner, *member = name.split(".")
    return reduce(getattr, member, PUBLIC_OBJECTS[owner])


def list_members(owner: Any) -> dict[str, Any]:
    """Return a class's public methods and properties, except those inherited from torch or scikit-learn."""
    package_bases = [
        base for base in getattr(owner, "__mro__", ()) if base.__module__.startswith("robust_uncertainty")
    ]
    return {
        name: member
        for base in reversed(package_bases)
        for name, member in vars(base).items()
        if not name.startswith("_") and name != "support"
        if inspect.isfunction(member) or isinstance(member, property | classmethod)
    }


def parse_argument_comments(function: Any) -> dict[str, str]:
    """Return the comment after or above each argument. A dataclass's fields count as its arguments."""
    if not inspect.signature(function).parameters:
        return {}
    if inspect.isclass(function) and not is_dataclass(function):
        function = function.__init__
    argument_pattern = r"^ +(?:# (.*)\n +)?\**(\w+): .*?(?:  # (.*))?$"
    signature = re.split(r"\) -> .*:\n", inspect.getsource(function))[0]
    return {
        name: above or after
        for above, name, after in re.findall(argument_pattern, signature, re.M)
        if above or after
    }


def describe_arguments(name: str, function: Any) -> dict[str, str]:
    """Return each argument's description: its own comment, else arguments.toml's, else a related function's."""
    owner = PUBLIC_OBJECTS[name.split(".")[0]]
    relatives = [
        each
        for each in PUBLIC_OBJECTS.values()
        if inspect.isfunction(each) and each.__module__ == owner.__module__
    ]
    relatives += [getattr(owner, method) for method in ("fit", "forward") if method in list_members(owner)]
    related_descriptions = {
        argument: text for each in relatives for argument, text in parse_argument_comments(each).items()
    }
    layer = SHARED_ARGUMENTS.get(owner.__module__.split(".")[1], {})
    return related_descriptions | SHARED_ARGUMENTS["all"] | layer | parse_argument_comments(function)


def format_default(value: Any) -> str:
    if isinstance(value, float):
        return repr(round(value, 4))
    return value.__name__ if inspect.isclass(value) else repr(value).replace("'", '"')


def format_table(headers: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"| {left} | {right} |" for left, right in [headers, ("---", "---"), *rows])


def format_call(name: str, function: Any, display_name: str) -> Iterator[str]:
    """Yield the signature, and then a table of the arguments."""
    descriptions = describe_arguments(name, function)
    parts = []
    rows = []
    for argument in inspect.signature(function).parameters.values():
        if argument.name == "self" or argument.name.startswith("_"):
            continue
        if argument.name not in descriptions:
            raise SystemExit(f"{name}: {argument.name} needs a comment, or a line in .ci/arguments.toml")
        if argument.kind is argument.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        stars = {argument.VAR_POSITIONAL: "*", argument.VAR_KEYWORD: "**"}.get(argument.kind, "")
        default = "" if argument.default is argument.empty else f"={format_default(argument.default)}"
        parts.append(stars + argument.name + default)
        rows.append(
            (f"`{argument.name}`", re.sub(r'(?<!`)"[^ "`]+"', r"`\g<0>`", descriptions[argument.name]))
        )
    yield f"> `{display_name}({', '.join(parts)})`"
    if rows:
        yield format_table(("Argument", "Meaning"), rows)


def format_link(name: str, text: str, directory: str = "") -> str:
    return f"[`{text}`]({directory}{find_entries()[name].name}#{name.lower()})"


def find_shared_methods(name: str) -> dict[str, str]:
    """Return, for each method of class `name` that has no entry, that of another class on the same page."""
    entry_by_method = {}
    for method, member in list_members(PUBLIC_OBJECTS[name]).items():
        if isinstance(member, property) or method == "forward" or f"{name}.{method}" in find_entries():
            continue
        candidates = [
            each
            for each, page in find_entries().items()
            if each.endswith(f".{method}") and page == find_entries()[name]
        ]
        if not candidates:
            raise SystemExit(f"The reference has no entry for {name}.{method}")
        entry_by_method[method] = candidates[0]
    return entry_by_method


def get_summary(name: str) -> str:
    if not (text := resolve_name(name).__doc__):
        raise SystemExit(f"{name} needs a docstring")
    return inspect.cleandoc(text)


def format_entry(name: str) -> Iterator[str]:
    documented = resolve_name(name)
    yield f"{'###' if '.' in name else '##'} {name}"
    page = "/".join(documented.__module__.split(".")[1:])
    yield get_summary(name) + ("" if "." in name else f" [How it works](../{page}.ipynb).")
    yield from format_call(name, documented, name.split(".")[-1])
    if "forward" in list_members(documented):
        yield f"Calling it: {get_summary(f'{name}.forward')}"
        yield from format_call(f"{name}.forward", documented.forward, "forward")
    if "." not in name and (shared_methods := find_shared_methods(name)):
        yield f"It also has {', '.join(format_link(other, method) for method, other in shared_methods.items())}."


def format_contents() -> Iterator[str]:
    if missing := set(PUBLIC_OBJECTS) - set(find_entries()):
        raise SystemExit(f"The reference has no entry for {sorted(missing)}")
    for page in dict.fromkeys(find_entries().values()):
        yield "#" + get_source(read_cells(page)[0]).partition("\n")[0]
        names = [name for name, entry_page in find_entries().items() if entry_page == page]
        rows = []
        for name in (each for each in names if "." not in each):
            methods = [
                format_link(each, each.split(".")[1], "reference/")
                for each in names
                if each.startswith(f"{name}.")
            ]
            method_list = f" Methods: {', '.join(methods)}." if methods else ""
            rows.append((format_link(name, name, "reference/"), get_summary(name) + method_list))
        yield format_table(("Name", "What it is"), rows)


def check_sections(cells: list[Cell]) -> None:
    """Exit unless each entry is followed by an example that uses it, and a class's by its properties."""
    starts = [index for index, cell in enumerate(cells) if parse_entry_name(cell)]
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=True):
        name = parse_entry_name(cells[start])
        section_text = "\n".join(map(get_source, cells[start + 1 : end]))
        required_patterns = [
            f"`{each}`"
            for each, member in list_members(resolve_name(name)).items()
            if isinstance(member, property)
        ]
        for text in ["import ", f"{name.split('.')[-1]}[()]", *required_patterns]:
            if not re.search(text, section_text):
                raise SystemExit(f"The remarks and the example of {name} lack {text}")


def write_reference_cells(path: Path, cells: list[Cell]) -> list[Cell]:
    if path == NOTEBOOK_DIRECTORY / "reference.ipynb":
        kept = [cell for cell in cells if cell["id"] != "contents"]
        return [*kept, make_cell("markdown", "contents", "\n\n".join(format_contents()))]
    if path not in find_entries().values():
        return cells
    check_sections(cells)
    return [
        make_cell("markdown", cell["id"], "\n\n".join(format_entry(name)))
        if (name := parse_entry_name(cell))
        else cell
        for cell in cells
    ]
