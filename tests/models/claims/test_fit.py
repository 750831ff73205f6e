from support.components import fitted, rerun
from support.corpora import GAMES, needs_shared

from tellstream.models import Model
from tellstream.models.base.corpus import TrainingData, split_by_game
from tellstream.models.claims.component import Claims
from tellstream.streams.corpora import read_games


@needs_shared
def test_training_beats_tf_idf_on_games_it_has_not_seen():
    seen, unseen = split_by_game(read_games(GAMES / "onuw.jsonl.gz"), 4)[0]
    model = Model.shipped().with_parts(fitted(Claims, TrainingData(seen)))
    steps = [
        (game.moves.get(n, []), said.moves or []) for game in unseen for n, _, _, said in rerun(game.history, model)
    ]
    for move, tf_idf in (("accusation", 0.58), ("role_claim", 0.70)):
        pairs = [(move in truth, move in found) for truth, found in steps]
        assert 2 * sum(a and b for a, b in pairs) / sum(a + b for a, b in pairs) > tf_idf
