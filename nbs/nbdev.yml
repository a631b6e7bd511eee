project:
  output-dir: _docs

website:
  title: "robust_uncertainty"
  site-url: "/"
  description: ""
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
