"""Tables 2 and 3 of Ben-Porat, Hirsch, Kuchy, Elad, Reichart and Tennenholtz (2020), in percent."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

Row = tuple[float, ...]


class Published(NamedTuple):
    chose: tuple[int, ...]
    """How many made each choice, with the actions in sorted order."""
    class_f1: dict[str, Row]
    ablations: dict[str, tuple[Row, Row]]
    """Accuracy, macro F1 and weighted F1, at the best setting and at the median one."""


_GAMES = {
    "chicken": Published(
        (156, 115),
        {"TAC": (68.08, 46.97), "majority": (73.07, 0), "random guess": (53.6, 46), "weighted guess": (57.23, 42.42)},
        {
            "TAC": ((61.2, 57.82, 60.05), (58.18, 52.05, 54.99)),
            "k-NN": ((46.95, 45.05, 46.91), (52.97, 43.72, 47.64)),
            "transductive SVM": ((50.24, 48.76, 50.64), (50.24, 48.76, 50.64)),
            "TAC on IBM": ((53.53, 48.65, 51.41), (51.07, 41.99, 45.61)),
            "TAC plus IBM": ((57.66, 51.44, 54.27), (53.42, 43.9, 47.69)),
            "TAC on LIWC": ((51.92, 42.32, 46.23), (47.33, 40.41, 43.7)),
            "TAC plus LIWC": ((55.39, 51.27, 53.83), (56.71, 48.25, 51.83)),
            "TAC on tf-idf": ((51.92, 37.45, 41.95), (56.68, 36.13, 41.99)),
        },
    ),
    "box": Published(
        (187, 84),
        {
            "TAC": (76.78, 25.74),
            "majority": (81.66, 0),
            "random guess": (58.2, 38.36),
            "weighted guess": (69.33, 31.14),
        },
        {
            "TAC": ((65.26, 51.4, 61.43), (68.96, 46.21, 59.81)),
            "k-NN": ((57.85, 51.44, 58.52), (61.76, 50.21, 59.62)),
            "transductive SVM": ((53.4, 45.37, 53.84), (53.4, 45.37, 53.84)),
            "TAC on IBM": ((65.68, 41.22, 56.05), (68.78, 40.62, 56.51)),
            "TAC plus IBM": ((66.21, 51.49, 61.93), (63.7, 44.74, 57.13)),
            "TAC on LIWC": ((68.14, 40.74, 56.43), (66.9, 40.46, 56.03)),
            "TAC plus LIWC": ((64.9, 42.88, 56.75), (65.22, 41.31, 55.67)),
            "TAC on tf-idf": ((67.76, 42.19, 57.12), (68.86, 40.64, 56.51)),
        },
    ),
    "door": Published(
        (89, 117, 65),
        {
            "TAC": (24.5, 46.75, 24.29),
            "majority": (0, 60.31, 0),
            "random guess": (33.52, 37.5, 28.39),
            "weighted guess": (32.18, 43.22, 24.24),
        },
        {
            "TAC": ((36.5, 31.95, 34.95), (36.68, 28.53, 32.94)),
            "k-NN": ((33.42, 30.1, 33.28), (36.8, 30.03, 34.27)),
            "transductive SVM": ((35, 32.91, 35.45), (35, 32.91, 35.45)),
            "TAC on IBM": ((41.54, 36.85, 39.39), (38.14, 33.1, 36)),
            "TAC plus IBM": ((42.51, 37.95, 40.59), (39.73, 33.55, 36.24)),
            "TAC on LIWC": ((46.67, 38.5, 43.04), (44.27, 36.31, 41.11)),
            "TAC plus LIWC": ((40.02, 35.81, 38.62), (37, 28.92, 33.37)),
            "TAC on tf-idf": ((41.43, 27.37, 32.91), (38.92, 23.47, 28.62)),
        },
    ),
}
GAMES = tuple(_GAMES)


def published(game: str, choices: Sequence[str]) -> Published | None:
    """The paper's figures, if these are the paper's participants."""
    figures = _GAMES.get(game.lower())
    chose = tuple(count for _, count in sorted(Counter(choices).items()))
    return figures if figures and figures.chose == chose else None
