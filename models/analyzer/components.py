"""Every model, in the order in which they read an event."""

from ..acts.component import Acts
from ..base.component import Component
from ..base.layout import Layout
from ..claims.component import Claims
from ..deception.component import Deception
from ..harm.component import Harm
from ..personality.component import Personalities
from ..studies.coding.component import Codes
from ..studies.oneshot.component import Profiles
from ..syntax.component import Syntax

COMPONENTS: tuple[type[Component], ...] = (
    Acts,
    Claims,
    Harm,
    Personalities,
    Deception,
    Syntax,
    Codes,
    Profiles,
)

LAYOUT = Layout(
    seat=[field for component in COMPONENTS for field in component.seat_fields],
    room=[field for component in COMPONENTS for field in component.room_fields],
    pair=[field for component in COMPONENTS for field in component.pair_fields],
)
NOTES = {component.name: component.notes for component in COMPONENTS if component.notes}


def offering(module: str) -> list[type[Component]]:
    """Those that have a `judge` or a `challenger`, in the order of reports."""
    return sorted((each for each in COMPONENTS if each.offers(module)), key=lambda each: not each.headline)
