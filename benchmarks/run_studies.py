"""Runs the studies as their pages report them: `python benchmarks/run_studies.py NAME [DIRECTORY]`.

Finished parts are saved in DIRECTORY, so an interrupted run resumes.
"""

import argparse

import pandas as pd

from robust_uncertainty.studies import breakdown_study, classification_study, regression_study
from robust_uncertainty.studies.results import RESULTS_DIRECTORY

SMALL_SETS = ["fashion_mnist", "cifar10_subset", "cifar100_subset", "intel32_subset"]


def run_classification(out: str) -> pd.DataFrame:
    """Run the paper's protocol, reduced to an hour on one processor core."""
    lenet_options = {"networks": ["lenet"], "out": out}
    return pd.concat(
        [
            classification_study(["mnist"], train_size=600, **lenet_options),
            classification_study(["mnist"], train_size=600, learning_rate=0.01, **lenet_options),
            classification_study(SMALL_SETS, train_size=1000, epochs=40, learning_rate=0.01, **lenet_options),
            classification_study(
                ["mnist", *SMALL_SETS], networks=["resnet18"], train_size=600, epochs=3, runs=1, out=out
            ),
        ]
    )


def run_regression(out: str) -> pd.DataFrame:
    return regression_study(out=out).query("chosen")


STUDIES = {"classification": run_classification, "regression": run_regression, "breakdown": breakdown_study}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=STUDIES)
    parser.add_argument("directory", nargs="?", default="results")
    options = parser.parse_args()
    table = STUDIES[options.name](out=options.directory)
    table.to_csv(RESULTS_DIRECTORY / f"{options.name}.csv", index=False, float_format="%.8g")
