"""Phone numbers, e-mail addresses and people's IP addresses."""

import ipaddress
import re
from collections.abc import Container
from itertools import islice

from ..base.text.word_kernel import prepare

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]{2,63}(?:\.[a-z\d-]{2,63}){0,3}\.[a-z]{2,12}\b", re.IGNORECASE)
_IP = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?![\d:]|\.\d)")
_SOMEONES_IP = re.compile(r"\b(?:his|her|your|ur|their|my|\w+'s|su|tu|seu|deine|seine) ip\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![a-z\d/=#@.:_-])\+?\(?\d(?:[ ().-]{0,3}\d){6,14}(?![a-z\d/]|[ .:-]\d)", re.IGNORECASE)
_DATE = re.compile(r"\d{4}([.-])\d\d?\1\d\d?\b|\d\d?([.-])\d\d?\2\d{4}\b")
_PHONE_WORD = re.compile(
    r"\b(?:call|text|ring|phone|cell|mobile|tel|whatsapp|(?:my|his|her|your|ur|their|\w+'s) number|n[uú]m[eé]ro"
    r"|ll[aá]ma\w*|liga|zap|celular|t[eé]l[eé]f\w+|téléphone|appelle|nummer|handy\w*|ruf|номер|звони\w*|телефон)\b|电话|手机|微信",
    re.IGNORECASE,
)
_REGIONS = ("US", "GB", "ES", "MX", "BR", "PT", "DE", "FR", "RU", "CN", "IN")
_MOST_CANDIDATES = 40
_NEAR = 40
_FEWEST_DIGITS, _UNBROKEN_MOBILE = 10, 11


def holds_contact(text: str, allowed: Container[str]) -> bool:
    text = prepare(text).decode()
    if "@" in text and any(match[0].lower() not in allowed for match in _EMAIL.finditer(text)):
        return True
    if any(_is_public_ip(match[0]) for match in _IP.finditer(text)) and _SOMEONES_IP.search(text):
        return True
    numbers = (match for match in _NUMBER.finditer(text) if match[0] not in allowed and not _DATE.match(match[0]))
    return any(
        _is_phone(
            match[0], announced=bool(_PHONE_WORD.search(text[max(0, match.start() - _NEAR) : match.end() + _NEAR]))
        )
        for match in islice(numbers, _MOST_CANDIDATES)
    )


def _is_public_ip(text: str) -> bool:
    try:
        return ipaddress.ip_address(text).is_global
    except ValueError:
        return False


def _is_phone(text: str, announced: bool) -> bool:
    """Chat is full of other numbers. So one that is not announced must be in use, and be written as a phone's is."""
    import phonenumbers

    groups = re.findall(r"\d+", text)
    if (sum(len(group) == 1 for group in groups) > 2 and len(groups) < len("".join(groups))) or _IP.fullmatch(text):
        return False
    announced = announced or text.startswith("+")
    digits = len("".join(groups))
    # Trying every region takes fifty times as long as reading a line.
    if not announced and (digits != _UNBROKEN_MOBILE if len(groups) == 1 else digits < _FEWEST_DIGITS):
        return False
    for region in _REGIONS:
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if announced:
            if phonenumbers.is_possible_number(number):
                return True
        elif phonenumbers.is_valid_number(number):
            usual = re.findall(r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
            mobile = phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE
            if groups == usual or (mobile and text == groups[0]):
                return True
    return False
