"""`direction` says whether a setting's live values are worse or safer than the intended ones."""

import ipaddress
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from trueup.providers.traits import Becomes, Climbs, Leaves, Worse, WorseWhen

WORSE, SAME, SAFER = 1, 0, -1
_OFF = ("", "0", "false", "off", "no", "none", "disabled", "suspended", "inactive")
# The last is the top of a range that is given by its two ends.
_ANY_ADDRESS = ("*", "any", "internet", "0.0.0.0", "::", "255.255.255.255")
_EVERYTHING = ("*", "/", "all", "allUsers", "allAuthenticatedUsers")
_PORTS = re.compile(r"([0-9]{1,5})(?:-([0-9]{1,5}))?")
_SHARED = "100.64.0.0/10"  # a VPC may take pod addresses from here
_WIDEST_PRIVATE = {4: 7, 6: 15}  # a shorter prefix than any private range has

Values = Sequence[Any]
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def direction(worse: WorseWhen, intended: Values, live: Values) -> int:
    """Each side holds the setting's values, with lists flattened and without what is unset."""
    if worse is Worse.WIDER and not (intended and live):
        return _sign(bool(intended), bool(live))
    if worse in (Worse.MORE, Worse.WIDER):
        return _gain(intended, live)
    if worse is Worse.FEWER:
        return _gain(live, intended)
    if worse is Worse.OTHER:
        return SAME if intended == live else WORSE
    if worse in (Worse.SOURCES, Worse.ALLOWLIST):
        return _sign(_openings(worse, live), _openings(worse, intended))
    return _sign(_exposure(worse, live), _exposure(worse, intended))


def reach(intended: Values, live: Values) -> int:
    """Compare two lists of address ranges, of which neither need admit the world."""
    gained = not all(_is_covered(source, intended) for source in live)
    lost = not all(_is_covered(source, live) for source in intended)
    return WORSE if gained else SAFER if lost else SAME


def wider_range(source: Any, sources: Values) -> Any:
    """Find a range among the sources that takes in all of this one."""
    inner = _network(source) if isinstance(source, str) else None
    if inner is None:
        return None
    for other in sources:
        outer = _network(str(other))
        if outer is not None and inner[0] in outer and inner[-1] in outer:
            return other
    return None


def wider_value(value: Any, others: Values) -> Any:
    """Find a range of addresses or ports, or a wildcard, that takes in all of the value."""
    if not isinstance(value, str | int):
        return None
    ports = _ports(str(value))
    for other in others:
        if not isinstance(other, str):
            continue
        outer = _ports(other) if ports else None
        if ports and outer and outer[0] <= ports[0] and ports[1] <= outer[1]:
            return other
        is_a_prefix = other.endswith("*") and str(value).startswith(other[:-1])
        if is_a_prefix or (other in _EVERYTHING and value not in _EVERYTHING):
            return other
    return wider_range(value, others)


def _ports(text: str) -> tuple[int, int] | None:
    found = _PORTS.fullmatch(text)
    return (int(found[1]), int(found[2] or found[1])) if found else None


def is_one_of(patterns: str, value: Any) -> bool:
    """A list or a block counts as `true` if it holds anything."""
    text = str(bool(value) if isinstance(value, list | dict) else value).lower()
    return any(fnmatchcase(text, pattern) for pattern in patterns.split())


def is_any_address(value: Any) -> bool:
    sources = (source.strip().lower() for source in str(value).split(","))
    return any(source in _ANY_ADDRESS or is_world_range(source) for source in sources)


def is_world_range(text: str) -> bool:
    addresses = _network(text)
    if addresses is None:
        return False
    return addresses.prefixlen <= _WIDEST_PRIVATE[addresses.version] and not addresses.is_private


def is_private_range(text: str) -> bool:
    addresses = _network(text)
    if addresses is None or is_world_range(text):
        return False
    return addresses.is_private or wider_range(text, [_SHARED]) is not None


def _sign(left: Any, right: Any) -> int:
    return int(left > right) - int(left < right)


def _gain(before: Values, after: Values) -> int:
    had, has = ({repr(value): value for value in side} for side in (before, after))
    gained = [has[key] for key in has.keys() - had.keys()]
    if any(wider_value(value, before) is None for value in gained):
        return WORSE
    if had.keys() - has.keys():
        return SAFER
    return SAME if gained else _sign(len(after), len(before))


def _openings(worse: WorseWhen, sources: Values) -> int:
    if worse is Worse.ALLOWLIST and not sources:
        return 1
    return sum(map(is_any_address, sources))


def _exposure(worse: WorseWhen, values: Values) -> Any:
    """Give something that sorts higher, the worse the values are."""
    match worse:
        case Becomes(patterns):
            return sum(is_one_of(patterns, value) for value in values)
        case Leaves(patterns):
            return -sum(is_one_of(patterns, value) for value in values)
        case Climbs(patterns):
            return sum(_rung(patterns, value) for value in values)
        case Worse.ON:
            return sum(map(_is_on, values))
        case Worse.OFF:
            return -sum(map(_is_on, values))
    amounts = [int(digits) for value in values for digits in re.findall(r"\d{1,18}", str(value))]
    if worse is Worse.SHORTER:  # the end stands for "for ever", so one more limit is worse
        return [*(-amount for amount in amounts if amount), float("-inf")]
    # The zero at the end makes 1.2 sort below 1, and any amount below none.
    return [-amount for amount in amounts if amount or len(amounts) > 1] + [0]


def _rung(patterns: str, value: Any) -> int:
    """A value that is not listed, such as a custom role, is taken for the worst."""
    rungs = patterns.split()
    return next((n for n, rung in enumerate(rungs) if is_one_of(rung, value)), len(rungs))


def _is_on(value: Any) -> bool:
    return isinstance(value, dict) or str(value).lower() not in _OFF


def _is_covered(source: Any, sources: Values) -> bool:
    return source in sources or wider_range(source, sources) is not None


@lru_cache(maxsize=4096)
def _network(text: str) -> Network | None:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None
