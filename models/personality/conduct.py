"""Follows orders, dishes and other deeds through a game, and counts them in each player's seat."""

import re
import string

import msgspec
import numpy as np

from ...schemas import events
from ..base.compiled import Direct
from . import deed_kernel as deeds
from .dishes import FOODS, dish_words, is_thing, same_dish, spellings

_MAX_OPEN = 48
_MAX_DISHES = 500
_SERVING = frozenset({"PUTDOWN", "SERVE", "GIVE", "BRING", "DELIVER", "PLACE"})
_EATING = frozenset({"EAT", "DRINK", "BITE", "CONSUME"})
_CLIMBING = frozenset({"SITON", "STANDON", "JUMPON", "CLIMB", "CLIMBON", "LIEON", "DANCEON"})
_SEATING = frozenset({"chair", "stool", "barstool", "seat", "bench", "booth", "sofa", "couch"})
_DEED_OF = {
    **dict.fromkeys(["HIT", "PUNCH", "KICK", "SLAP", "THROW", "SPIT", "STEAL", "SMASH", "ATTACK"], deeds.HOSTILE),
    **dict.fromkeys(["TIP", "THANK", "HELP", "HUG"], deeds.GENEROUS),
    **dict.fromkeys(["REJECT", "REJECTDEAL", "REFUSE", "DECLINE"], deeds.REFUSED),
    **dict.fromkeys(["WALKAWAY", "QUIT", "FORFEIT"], deeds.WALKED_AWAY),
}
_STAFF = frozenset({"waitress", "waiter", "server", "staff", "chef", "cook", "bartender", "host", "hostess"})
_GUESTS = frozenset({"customer", "guest", "diner", "patron", "client"})
_ASSENT = frozenset(b"yes yeah yep yup sure ok okay please that one sounds".split())
_FOOD_SPELLINGS = {spelling.encode(): food for food in sorted(FOODS) for spelling in spellings(food)}
_TO_WORDS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_NOT_A_LETTER = re.compile(r"[^A-Z]")

_take_turn = Direct(deeds.take_turn)
_time_reply = Direct(deeds.time_reply)


class _Order(msgspec.Struct, array_like=True):
    word: str
    seat: int
    at: float


class _Plate(msgspec.Struct, array_like=True):
    dish: list[str]
    server: int
    ordered: bool


class Conduct(msgspec.Struct, omit_defaults=True):
    """Bounded state that does not fit the seats' fixed fields. It is saved with the game."""

    menu: list[list[str]] = []
    menu_spellings: dict[bytes, str] = {}
    parts: dict[str, str] = {}
    orders: list[_Order] = []
    plates: list[_Plate] = []
    """Dishes that have been put down and not eaten."""
    offer: list[str] = []
    """The dishes named in the latest line, which a "yes please" would order."""

    def start(self, event: events.GameStart) -> None:
        self.menu = [dish_words(name) for name in (event.menu or [])[:_MAX_DISHES]]
        words = (word for dish in self.menu for word in dish)
        self.menu_spellings = {spelling.encode(): word for word in words for spelling in spellings(word)}
        self.parts = {player: part.strip().lower() for player, part in (event.parts or {}).items()}

    def said(self, seat: int, event: events.Line, when: float) -> None:
        """Any dish that a guest names may be an order: what is put down and eaten settles whether it was."""
        words = event.text.lower().encode().translate(_TO_WORDS).split()
        known = self.menu_spellings or _FOOD_SPELLINGS
        named = sorted({known[word] for word in known.keys() & words})[:_MAX_OPEN]
        wanted = named or (self.offer if self.offer and not _ASSENT.isdisjoint(words) else ())
        self.offer = named
        if wanted and self.parts.get(event.player or "") not in _STAFF:
            waiting = {order.word for order in self.orders if order.seat == seat}
            for word in wanted:
                if word not in waiting:
                    self.orders.append(_Order(word, seat, when))
            del self.orders[:-_MAX_OPEN]

    def did(self, seats: np.ndarray, seat: int, event: events.Action, when: float) -> None:
        action = _NOT_A_LETTER.sub("", event.action.upper())
        _take_turn.call(seats, seat, float(when), 2 * deeds.USUAL_REPLY_SECONDS)
        if action in _DEED_OF:
            seats["deeds"][seat, _DEED_OF[action]] += 1
        elif not (name := event.object or (event.target if action not in _SERVING else None)):
            return
        elif action in _EATING:
            self._eat(seats["deeds"], seat, dish_words(name))
        elif action in _SERVING and self.parts.get(event.player) not in _GUESTS:
            self._put_down(seats, seat, dish_words(name), when)
        elif action in _CLIMBING and _SEATING.isdisjoint(dish_words(name)):
            seats["deeds"][seat, deeds.ODD] += 1

    def _on_menu(self, dish: list[str]) -> bool:
        """Without a menu, anything that is not known to be inedible."""
        return any(same_dish(dish, listed) for listed in self.menu) if self.menu else not is_thing(dish)

    def _put_down(self, seats: np.ndarray, seat: int, dish: list[str], when: float) -> None:
        if not (self._on_menu(dish) or _is_food(dish)) or any(plate.dish == dish for plate in self.plates):
            return
        orders = [order for order in self.orders if order.word in dish and order.seat != seat]
        self.orders = [order for order in self.orders if order.word not in dish]
        if orders:
            _time_reply.call(seats, seat, when - orders[0].at, deeds.USUAL_SERVICE_SECONDS)
        # A dish that neither a menu nor our list names could not have been heard, so it has the benefit of the doubt.
        ordered = bool(orders) or not (self.menu or _is_food(dish))
        seats["deeds"][seat, deeds.UNEATEN] += 1
        seats["deeds"][seat, deeds.DELIVERED if ordered else deeds.UNWANTED] += 1
        self.plates = [*self.plates, _Plate(dish, seat, ordered)][-_MAX_OPEN:]

    def _eat(self, counts: np.ndarray, seat: int, dish: list[str]) -> None:
        if not self._on_menu(dish):
            counts[seat, deeds.OFF_MENU] += 1
            counts[seat, deeds.ODD] += not _is_food(dish)
        for index, plate in enumerate(self.plates):
            if plate.server != seat and same_dish(dish, plate.dish):
                del self.plates[index]
                counts[plate.server, deeds.UNEATEN] -= 1
                if plate.ordered:
                    counts[plate.server, deeds.SERVED] += 1
                else:
                    counts[plate.server, deeds.UNWANTED] -= 1
                break


def _is_food(dish: list[str]) -> bool:
    return not is_thing(dish) and not FOODS.isdisjoint(dish)
