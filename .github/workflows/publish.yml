# In the repository's settings, choose GitHub Actions as the source of Pages.
name: Publish the site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: write
  id-token: write
concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: quarto-dev/quarto-actions/setup@v2
      - run: pip install -e ".[dev]" && .ci/docs
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _docs
      - uses: actions/deploy-pages@v4
