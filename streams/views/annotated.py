"""Predictions with what each one changed, so that a browser can show any moment without knowing the rules."""

import msgspec

from .game import GameView
from .rows import read_row

_encode = msgspec.json.Encoder().encode


class Annotator:
    """Call it with each of one game's predictions, in order and from the first."""

    def __init__(self) -> None:
        self.view = GameView()

    def __call__(self, prediction: bytes) -> bytes:
        """The prediction, with a field `view` if it changed the game's state."""
        if not (changes := self.view.take(read_row(prediction))):
            return prediction
        shown = {name: value for name, value in changes._asdict().items() if value}
        return b'%b,"view":%b}' % (prediction.rstrip()[:-1], _encode(shown))
