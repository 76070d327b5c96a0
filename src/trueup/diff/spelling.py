"""Pass a resource's sides to `normalise_spelling`, so that a respelled value is no difference."""

import re
from collections.abc import Callable, Hashable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from trueup.diff.normalise import canonical
from trueup.model.patterns import fits_path
from trueup.providers import provider_of, traits_of
from trueup.providers.traits import Spelling

Values = dict[str, Any]
_ACCOUNT_ROOT = re.compile(r"^arn:aws[\w-]*:iam::(\d{12}):root$")
_GOOGLE_API = re.compile(r"^https://[\w.]+\.googleapis\.com/(?:\w+/){1,2}(?=projects/)")
_QUANTITY = re.compile(r"(\d{1,18}(?:\.\d{1,9})?)(m|[kMGTP]|[KMGTP]i)?")
_AZURE_SCOPES = ("/subscriptions/", "/providers/")
_UNITS = {
    "m": Decimal("0.001"),
    **{unit: Decimal(1000) ** power for power, unit in enumerate("kMGTP", 1)},
    **{f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTP", 1)},
}


def _quantity(text: str) -> str:
    found = _QUANTITY.fullmatch(text)
    return f"{(Decimal(found[1]) * _UNITS.get(found[2], 1)).normalize():f}" if found else text


_MEANINGS: dict[Spelling, Callable[[str], str]] = {
    Spelling.CASE: str.lower,
    Spelling.AWS_ACCOUNT: lambda text: _ACCOUNT_ROOT.sub(r"\1", text),
    Spelling.AZURE_ID: lambda text: (
        text.lower() if text.lower().startswith(_AZURE_SCOPES) else text
    ),
    Spelling.AZURE_LOCATION: lambda text: text.lower().replace(" ", ""),
    Spelling.GOOGLE_LINK: lambda text: _GOOGLE_API.sub("", text),
    Spelling.QUANTITY: _quantity,
}


def normalise_spelling(resource_type: str, *sides: Values) -> list[Values]:
    """Give each value the spelling that it has on the first side that holds it."""
    if all(side == sides[0] for side in sides) or not provider_of(resource_type).spellings:
        return list(sides)
    spellings: dict[Hashable, str] = {}

    def respelled(value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: respelled(item, (*names, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [respelled(item, names) for item in value]
        if not isinstance(value, str) or not (ways := _ways(resource_type, names)):
            return value
        meaning = value
        for way in ways:
            meaning = _MEANINGS[way](meaning)
        return spellings.setdefault((names, meaning), value)

    first = sides[0]
    differing = {name for side in sides for name in side if side[name] != first.get(name)}
    return [
        side | {name: respelled(side[name], (name,)) for name in differing & side.keys()}
        for side in sides
    ]


def with_explicit_wildcards(resource_type: str, values: Values) -> Values:
    """In a network policy an empty rule admits everything, so it must not pass for no rule."""
    lists = traits_of(resource_type).all_when_empty.split()
    if not lists:
        return values

    def spelled(name: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if not value:
            return ["*"] if name in lists else value
        return [block(name, item) if isinstance(item, dict) else item for item in value]

    def block(kind: str, fields: Values) -> Values:
        if kind.endswith("_selector") and not canonical(fields):
            return {"selects": "*"}
        return {name: spelled(name, value) for name, value in fields.items()}

    return {name: spelled(name, value) for name, value in values.items()}


@lru_cache(maxsize=4096)
def _ways(resource_type: str, names: tuple[str, ...]) -> list[Spelling]:
    spellings = provider_of(resource_type).spellings
    return [way for way, attributes in spellings.items() if fits_path(attributes, names)]
