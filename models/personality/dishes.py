"""Recognises dishes in menus, actions and talk."""

import re

_FOODS = """ale apple bacon bagel bean beef beer berry biscuit bisque bread brownie burger burrito cake cappuccino
    carrot champagne cheese cheeseburger cheesecake chicken chili chip chocolate chop chowder cider cocktail coffee coke
    cola cookie crab cream curry dessert donut duck dumpling egg espresso filet fillet fish fruit fry hamburger ham
    juice lamb lasagna latte lemonade lobster meatball mignon milk milkshake muffin noodle omelet omelette oyster
    pancake pasta pie pizza pork potato pudding ramen ravioli rib rice risotto salad salmon sandwich sausage shrimp soda
    soup spaghetti steak stew sushi taco tart tea tiramisu toast tofu tuna turkey vegetable waffle water whiskey wine"""
_THINGS = """ashtray bill bin blender book bottle bouquet bowl candle carpet cash chair check cheque cloth coaster coin
    counter cup curtain customer cutlery decoration dirt dish door floor flower fork fridge garbage glass hat key knife
    lamp menu microwave money mop mug napkin pan paper pen phone plant plate podium pot receipt register rock rose
    rubbish shoe soap sock sponge spoon stool straw table tablecloth tip towel trash trashcan tray tulip vase waiter
    waitress wall wallet"""
_FILLERS = frozenset({"a", "an", "and", "de", "du", "in", "la", "of", "on", "some", "the", "with"})
_VESSELS = frozenset({"bottle", "bowl", "cup", "dish", "glass", "mug", "piece", "plate", "pot", "slice"})
_MAX_CHARACTERS = 100
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

FOODS = frozenset(_FOODS.split())
THINGS = frozenset(_THINGS.split())


def spellings(stem: str) -> list[str]:
    """A word and its likely plurals."""
    return [stem, f"{stem}s", f"{stem}es", *([f"{stem[:-1]}ies"] if stem.endswith("y") else [])]


_STEM_OF = {spelling: stem for stem in sorted(FOODS | THINGS) for spelling in spellings(stem)}


def dish_words(name: str) -> list[str]:
    """The words that identify a dish or an object, in the singular.

    >>> dish_words("Bowl of FrenchFries_2")
    ['french', 'fry']
    """
    name = name[:_MAX_CHARACTERS]
    words = [word for word in _WORD.findall(_CAMEL_HUMP.sub(" ", name).lower()) if word not in _FILLERS]
    stems = [_STEM_OF.get(word) or word.removesuffix("s") or word for word in words]
    return [stem for stem in stems if stem not in _VESSELS] or stems or [name.strip().lower()]


def is_thing(words: list[str]) -> bool:
    """Whether the words name something that nobody eats. The last word decides: table wine is not a table."""
    return words[-1] in THINGS


def same_dish(first: list[str], second: list[str]) -> bool:
    """Salmon is grilled salmon, but apple pie is not cherry pie."""
    if "".join(first) == "".join(second):
        return True
    return is_thing(first) == is_thing(second) and (set(first) <= set(second) or set(second) <= set(first))
