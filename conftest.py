"""Collects each notebook as one test and runs its cells in a fresh process.

A notebook with cells marked `#| gpu` is a second test, which includes them and is skipped without a GPU.
A page of the manual is another, which runs only the code on show, as a reader who copied it would.
`--seed-offset=N` adds N to the seeds in the cells, to check that a statistical test holds on other draws.
The site shows stored outputs, so a page of published results must also store the tables that its cells give.
"""

import multiprocessing
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest
from _pytest.assertion.rewrite import rewrite_asserts
from notebooks import list_manual_pages, list_shown_code, read_cells

# Importing these takes longer than most notebooks do, so each process is forked from one that has them.
PRELOADED_MODULES = [
    "torch._dynamo",
    "sklearn.ensemble",
    "scipy.stats",
    "pandas",
    "matplotlib.figure",
    "nbdev.test",
]
PROCESS_CONTEXT = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
PROCESS_CONTEXT.set_forkserver_preload(PRELOADED_MODULES)
# The text just before a seed that is an integer literal or a variable named `seed`
SEED_PATTERN = re.compile(
    r"\b(?:(?:default_rng|manual_seed|RandomState)\(\[?|(?:random_state|seed)=)(?=\d|seed\b)"
)


def read_shown_tables(notebook):
    """Return the words of each table that the page shows without its code, by cell ID."""
    return {
        cell.id: re.sub("<style.*?</style>|<[^>]*>", " ", "".join(text), flags=re.S).split()
        for cell in notebook.cells
        if "#| echo: false" in cell.source
        for output in cell.get("outputs", [])
        for kind, text in output.get("data", {}).items()
        if kind in ("text/html", "text/markdown")
    }


def run_shown_code(path):
    """Run the page's shown code. Each example of the reference gets a namespace of its own."""
    namespace = {"__name__": "__main__"}
    for language, code in list_shown_code(read_cells(path)):
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        elif not code.startswith("# Downloads"):
            exec(
                compile(code, code.partition("\n")[0], "exec"),
                dict(namespace) if path.parent.name == "reference" else namespace,
            )


def offset_seeds(code, seed_offset):
    """Return a cell's code with `seed_offset` added to each seed, unless it is exported or says "# Fixed seeds"."""
    if not seed_offset or re.search(r"^#\| export|# Fixed seeds", code, re.M):
        return code
    return SEED_PATTERN.sub(rf"\g<0>{seed_offset} + ", code)


def run_cells(path, skipped_flags, seed_offset):
    from execnb.shell import CaptureShell
    from fastcore.nbio import read_nb
    from nbdev.test import test_nb

    class TestShell(CaptureShell):
        def transform_cell(self, raw_cell):
            return super().transform_cell(offset_seeds(raw_cell, seed_offset))

        def transform_ast(self, node):
            rewrite_asserts(node, b"")  # so that a failed assertion shows its values
            return super().transform_ast(node)

    stored = read_nb(path)
    with patch("nbdev.test.write_nb") as write, patch("nbdev.test.CaptureShell", TestShell):
        passed, _ = test_nb(path, skip_flags=skipped_flags, profile=False, save=True)
    has_published_results = any("published_results" in cell.source for cell in stored.cells)
    is_comparable = passed and has_published_results and not seed_offset
    if is_comparable and read_shown_tables(write.call_args.args[0]) != read_shown_tables(stored):
        sys.exit(
            "The page stores another table than its cells give: run nbdev-test --save, then nbdev-clean."
        )
    sys.exit(0 if passed else 1)


def run_test(name, path, directory, seed_offset):
    for stream in (1, 2):
        os.dup2(os.open(directory / "log", os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    # The pages' shell commands are this Python's, even if its venv is not active.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    if name == "copied":
        import_module("matplotlib").use("agg")
        os.chdir(directory)
        run_shown_code(path)
    else:
        run_cells(path, ["slow"] if name == "gpu" else ["slow", "gpu"], seed_offset)


def pytest_addoption(parser):
    parser.addoption("--seed-offset", type=int, default=0, help="add this to the seeds in the tests' cells")


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".ipynb":
        return NotebookFile.from_parent(parent, path=file_path)


class NotebookFile(pytest.File):
    def collect(self):
        if self.path.parent.name != "reference":  # those pages hold only examples
            yield NotebookCells.from_parent(self, name="cells")
        if self.path.resolve() in list_manual_pages() and list_shown_code(read_cells(self.path)):
            yield NotebookCells.from_parent(self, name="copied")
        if '"#| gpu' in self.path.read_text("utf-8"):
            yield NotebookCells.from_parent(self, name="gpu")


class NotebookCells(pytest.Item):
    def runtest(self):
        if self.name == "gpu" and not pytest.importorskip("torch").cuda.is_available():
            pytest.skip("there is no GPU")
        # One thread each: notebooks run side by side, and their tensors are small.
        environment = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(self.config.rootpath)}
        with patch.dict(os.environ, environment), tempfile.TemporaryDirectory() as directory:
            process = PROCESS_CONTEXT.Process(
                target=run_test,
                args=(self.name, self.path, Path(directory), self.config.getoption("seed_offset")),
            )
            process.start()
            process.join()
            if process.exitcode:
                pytest.fail(Path(directory, "log").read_text("utf-8", "replace"), pytrace=False)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name} ({self.name})"
