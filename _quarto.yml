# nbs/_quarto.yml links here. Build with `.ci/docs`: a bare `quarto render` makes a wrong site.
project:
  type: website

format:
  html:
    theme: [cosmo, styles.scss]
    toc: true
    format-links: false
    grid: { body-width: 900px, sidebar-width: 250px, margin-width: 200px }
    keep-md: true # nbdev-docs moves these files, and fails without them
    html-math-method: mathml # the others load from a CDN

website:
  page-navigation: true
  navbar:
    search: true
  page-footer:
    center:
      - { text: Changelog, href: changelog.md }
      - { text: Contributing, href: contributing.ipynb }
  # These pages are the manual: only they are searched. Links lead to the other notebooks.
  sidebar:
    style: floating
    collapse-level: 2
    contents:
      - section: Start here
        contents:
          - { text: What it is, href: index.ipynb }
          - colab.ipynb
          - limits.ipynb
      - section: Tutorials
        contents:
          - { text: A table of numbers, href: tutorials/table.ipynb }
          - { text: Mislabelled images, href: tutorials/classes.ipynb }
          - { text: Counting wrong labels, href: tutorials/review.ipynb }
          - { text: Your training loop, href: tutorials/training_loop.ipynb }
          - { text: Depth maps, href: tutorials/depth.ipynb }
          - { text: Target regularizers, href: tutorials/regularizers.ipynb }
      - section: Guides
        contents:
          - { text: The fit command, href: cli/fit.ipynb }
          - { text: RobustRegressor, href: estimators/regression.ipynb }
          - { text: RobustClassifier, href: estimators/classification.ipynb }
          - { text: RobustLoss, href: losses/regression.ipynb }
          - { text: NoisyLabelLoss, href: losses/classification.ipynb }
          - { text: IntervalCalibrator, href: calibration/regression.ipynb }
          - { text: ClassCalibrator, href: calibration/classification.ipynb }
          - { text: LabelReview, href: review/label_review.ipynb }
      - section: The methods, derived
        contents:
          - { text: The generalized Gaussian, href: likelihood/derivation.ipynb }
          - likelihood/loss.ipynb
          - likelihood/mixture.ipynb
          - likelihood/mistakes.ipynb
          - likelihood/transform.ipynb
          - label_noise/classification.ipynb
          - { text: Disturbing labels, href: disturb/labels.ipynb }
          - { text: Disturbing values, href: disturb/values.ipynb }
      - section: The studies
        contents:
          - studies/toy.ipynb
          - studies/breakdown.ipynb
          - studies/regression.ipynb
          - studies/classification.ipynb
      - section: Benchmarks
        contents:
          - accuracy.ipynb
          - class_accuracy.ipynb
          - { text: The losses and calibrators, href: label_benchmarks.ipynb }
          - speed.ipynb
      - section: Reference
        contents:
          - section: Public names
            href: reference.ipynb
            contents:
              - reference/tables.ipynb
              - reference/any_model.ipynb
              - reference/review.ipynb
              - reference/distributions.ipynb
              - reference/training.ipynb
              - reference/evaluation.ipynb
          - cli/main.ipynb
          - notation.ipynb

metadata-files: [nbdev.yml]
