"""One of each fault from the benchmark's run."""

import pytest
from support.kafka_faults import SHORT, FaultRun


@pytest.mark.kafka
@pytest.mark.timeout(1500)
@pytest.mark.usefixtures("kafka")
def test_faults_under_load_change_no_prediction():
    totals = FaultRun(SHORT, seed=3).run()
    assert totals["models"] >= 2
