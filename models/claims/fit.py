"""Trains the model of claims: its rates on any games with teams, and from scratch also its network."""

from ..base.component import FitJob
from ..base.model import Parts
from .component import NETWORK_PART
from .moves_fit import fit_moves
from .rates import as_parts, stored_counts
from .rates_fit import added, counted, inherited, pooled, rules_of_thumb


def can_fit(job: FitJob) -> bool:
    return _has_moves(job) or any(game.teams for game in job.data.games)


def fit(job: FitJob) -> Parts:
    # What the grammar reads does not depend on any weights, so the counts serve every fold.
    known = job.cache.setdefault("claims", {})
    for game in job.data.games:
        if game.end and game.id not in known:
            known[game.id] = counted(game.until_end, job.start)
    prior = rules_of_thumb() if job.from_scratch else inherited(stored_counts(job.start.model))
    parts = as_parts(pooled(added(prior, filter(None, (known.get(game.id) for game in job.data.games)))))
    if _has_moves(job):
        return parts | fit_moves(job.data.games)
    return parts | {name: part for name, part in job.start.model.parts.items() if name == NETWORK_PART}


def _has_moves(job: FitJob) -> bool:
    return job.from_scratch and any(game.moves is not None for game in job.data.games)
