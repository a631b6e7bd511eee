"""Runs notebooks as Colab would: `python .ci/plain_kernel.py NOTEBOOK...`, in a venv that has no nbdev.

Each gets a real Jupyter kernel in an empty directory, and every cell runs. Needs `nbclient` and `ipykernel`.
"""

import sys
import tempfile
from importlib.util import find_spec

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError


def run_notebook(path: str) -> bool:
    """Run every cell of the notebook at `path`, and return whether none failed."""
    with tempfile.TemporaryDirectory() as directory:
        try:
            NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": directory}}).execute()
        except CellExecutionError as error:
            print(f"FAILED {path}\n{error}", flush=True)
            return False
    print(f"passed {path}", flush=True)
    return True


if __name__ == "__main__":
    if find_spec("nbdev") or len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(sum(not run_notebook(path) for path in sys.argv[1:]) > 0)
