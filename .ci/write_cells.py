"""Writes the cells that are made from something else: `python .ci/write_cells.py`, after `nbdev-export`."""

import json

from colab_cells import add_colab_cells
from import_cells import add_import_cell
from notebooks import list_notebooks
from reference_cells import write_reference_cells

for path in list_notebooks():
    notebook = json.loads(path.read_text("utf-8"))
    cells = notebook["cells"]
    for step in (write_reference_cells, add_import_cell, add_colab_cells):
        cells = step(path, cells)
    if cells != notebook["cells"]:
        text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
        path.write_text(text + "\n", "utf-8")
