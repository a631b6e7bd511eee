"""Hands the metadata in settings.ini to setuptools."""

from configparser import ConfigParser

from setuptools import setup

config = ConfigParser(default_section="")  # so that [extras] does not inherit [DEFAULT]
config.read("settings.ini", encoding="utf-8")
settings = config["DEFAULT"]
extras = {name: packages.split() for name, packages in config["extras"].items()}
extras["dev"] += extras["vision"] + extras["cluster"]

setup(
    description=settings["description"],
    license_expression=settings["license"],
    python_requires=settings["python_requires"],
    install_requires=settings["requirements"].split(),
    extras_require=extras,
    entry_points={"console_scripts": settings["console_scripts"].split()},
)
