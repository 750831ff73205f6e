"""Installs each top-level folder, with its subpackages, under the one name `tellstream`."""

from setuptools import find_packages, setup

FOLDERS = ("app", "models", "schemas", "streams")

setup(packages=[f"tellstream.{name}" for name in find_packages(include=[f"{folder}*" for folder in FOLDERS])])
