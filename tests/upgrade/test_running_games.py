"""Games that release 0.1.0 left running go on with the scores that it would have given."""

import sqlite3
from contextlib import closing

from support.release import assert_close

from tellstream.models import Analyzer
from tellstream.schemas.state import StateRecord
from tellstream.streams.sqlite.registry import FolderRegistry


def test_scores_go_on_from_the_stored_sums_and_weights(release, tmp_path):
    folder = release.copy("serve", tmp_path / "data")
    with closing(FolderRegistry(folder)) as registry, closing(sqlite3.connect(folder / "history.db")) as db:
        analyzer = Analyzer(versions=registry.get)
        analyzer.restore(map(StateRecord._make, db.execute("SELECT game, part, data FROM state")))
        assert_close([analyzer.analyze(event) for event in release.events("rest")], release.said["serve"]["rest"])
