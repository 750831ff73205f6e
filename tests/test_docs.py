"""The manual's examples run, and its links lead somewhere."""

import doctest
import re

import pytest
from support.corpora import ROOT

from tellstream.models.analyzer import analyzer

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run():
    results = [doctest.testfile(str(ROOT / "docs" / "python-api.md"), module_relative=False), doctest.testmod(analyzer)]
    assert all(result.attempted and not result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
