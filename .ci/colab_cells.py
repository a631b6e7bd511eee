"""Gives each notebook its install cell, and once settings.ini names a repository, its Colab badge."""

import re
from configparser import ConfigParser
from pathlib import Path

from notebooks import ROOT, Cell, get_source, make_cell

from robust_uncertainty import __version__

# What a notebook needs beyond the package, by a word in its code.
EXTRAS = {
    "fastcore": '"fastcore>=2"',
    "import polars": "polars",
    "from mapie": '"mapie>=1"',
    "from skorch": "skorch",
    "import lightning": "lightning",
    "ResNet18": "torchvision",
    "torchvision": "torchvision",
    "from distributed": "distributed",
}
INSTALL = """#| hide
#| eval: false
# On Colab, this installs what the page needs.
from importlib.util import find_spec

if not find_spec("robust_uncertainty"):
    %pip install -q {package}"""


def read_repository_url() -> str:
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", "utf-8")
    url = settings["DEFAULT"]["repository"].rstrip("/")
    if url and not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+", url):
        raise SystemExit(
            f"settings.ini: repository={url!r} must be a GitHub URL, since Colab opens only those"
        )
    return url


def add_colab_cells(path: Path, cells: list[Cell]) -> list[Cell]:
    title, *other_cells = [each for each in cells if each["id"] not in ("install", "badge")]
    code = "\n".join(get_source(each) for each in other_cells if each["cell_type"] == "code")
    if not code:
        return [title, *other_cells]
    repository_url = read_repository_url()
    package = (
        f"git+{repository_url}" if repository_url else f"robust_uncertainty-{__version__}-py3-none-any.whl"
    )
    extras = " ".join(dict.fromkeys(name for word, name in EXTRAS.items() if word in code))
    install = INSTALL.format(package=package) + (extras and f"\n%pip install -q {extras}")
    added = [make_cell("code", "install", install)]
    if repository_url:
        colab = repository_url.replace("github.com", "colab.research.google.com/github")
        url = f"{colab}/blob/main/{path.relative_to(ROOT).as_posix()}"
        badge = f"[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]({url})"
        command = f"\n\nInstall with `pip install {package}`." if path.stem == "index" else ""
        added.insert(0, make_cell("markdown", "badge", badge + command))
    return [title, *added, *other_cells]
