import os

import pytest
from hypothesis import HealthCheck, settings
from support.corpora import MISSING, SHARED

pytest_plugins = ["support.kafka", "support.refitter", "support.release"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("reference") and not SHARED.is_dir():
            item.add_marker(pytest.mark.skip(reason=MISSING))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a test that needs Kafka or a browser may not skip. Nor may one that needs corpora which are there."""
    report = yield
    needs = ("kafka", "browser", "reference") if SHARED.is_dir() else ("kafka", "browser")
    if report.skipped and any(map(item.get_closest_marker, needs)) and os.environ.get("TELLSTREAM_REQUIRE_SERVICES"):
        report.outcome = "failed"
        report.longrepr = f"skipped, though TELLSTREAM_REQUIRE_SERVICES is set: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    if count := sum(MISSING in str(report.longrepr) for report in terminalreporter.stats.get("skipped", [])):
        terminalreporter.section(f"NOT CHECKED ON REAL DATA: {count} tests", red=True, bold=True)
        terminalreporter.line(MISSING)
