"""Predictions with what each one changed, so that a browser can show any moment without knowing the rules."""

import msgspec

from .claims import ClaimsBoard
from .game import GameView
from .rows import read_row

_encode = msgspec.json.Encoder().encode


class Annotator:
    """Call it with each of one game's predictions, in order and from the first."""

    def __init__(self) -> None:
        self.view = GameView()
        self.claims = ClaimsBoard()

    def __call__(self, prediction: bytes) -> bytes:
        """The prediction, with a field `view` if it changed the game's state."""
        row = read_row(prediction)
        changes = self.view.take(row)
        claims = self.claims.take(row, self.view)
        if not (changes or claims):
            return prediction
        fields = (changes._asdict() if changes else {}) | {"claims": claims}
        shown = {name: value for name, value in fields.items() if value}
        return b'%b,"view":%b}' % (prediction.rstrip()[:-1], _encode(shown))
