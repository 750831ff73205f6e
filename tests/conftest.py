import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["support.kafka", "support.release"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a test that needs Kafka or a browser may not skip."""
    report = yield
    needs_service = item.get_closest_marker("kafka") or item.get_closest_marker("browser")
    if report.skipped and needs_service and os.environ.get("TELLSTREAM_REQUIRE_SERVICES"):
        report.outcome = "failed"
        report.longrepr = f"skipped, though TELLSTREAM_REQUIRE_SERVICES is set: {report.longrepr}"
    return report
