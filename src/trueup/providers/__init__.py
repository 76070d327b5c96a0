"""Risk, noise, secrets and guards by resource type, as data.

Every module here but `traits` and `guesses` defines `PROVIDER`, and is found without being listed.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from trueup.model.patterns import Attributes, fits_type
from trueup.providers.traits import ProviderTraits, TypeTraits

READ_ONLY_FOLDER = Path(__file__).with_name("read_only")  # tools/read_only.py writes its files


def _providers() -> dict[str, ProviderTraits]:
    names = {found.name for found in iter_modules(__path__)} - {"traits", "guesses"}
    modules = (import_module(f"{__name__}.{name}") for name in sorted(names))
    return {module.PROVIDER.prefix: module.PROVIDER for module in modules}


PROVIDERS = _providers()
_NO_TABLE = ProviderTraits("")
_ORDINARY = TypeTraits()


def provider_of(resource_type: str) -> ProviderTraits:
    """Give the table of a type's provider, which is empty for a provider that has none."""
    return PROVIDERS.get(resource_type.partition("_")[0], _NO_TABLE)


def is_aws(resource_type: str) -> bool:
    """A stack's type that has no counterpart in Terraform keeps its own name."""
    return resource_type.startswith(("aws_", "aws:", "AWS::"))


def has_table(resource_type: str) -> bool:
    return is_aws(resource_type) or provider_of(resource_type) is not _NO_TABLE


@cache
def traits_of(resource_type: str) -> TypeTraits:
    """Look up what is special about a type. Most types, of any provider, have nothing."""
    rows = provider_of(resource_type).types
    fitting = (row for types, row in rows.items() if fits_type(types, resource_type))
    return rows.get(resource_type) or next(fitting, _ORDINARY)


def is_mirrored(resource_type: str) -> bool:
    """Whether a parent outside AWS shows the resources of this type as its children."""
    return any(mirror.child == resource_type for mirror in provider_of(resource_type).mirrors)


def alias_of(resource_type: str, attribute: str) -> str | None:
    """Give the other name of an attribute that has an old one and a new one."""
    for old, new in provider_of(resource_type).twins.items():
        kind, _, name = old.partition(".")
        if kind == resource_type and attribute in (name, new):
            return name if attribute == new else new
    return None


def has_matching_pattern(
    listed: Iterable[Attributes], resource_type: str, names: Sequence[str]
) -> bool:
    return any(entry.covers(resource_type, names) for entry in listed)


def read_only_attributes(resource_type: str) -> list[str] | None:
    """List the attributes of a type that no code can set, or give None if they are not known."""
    listed = _read_only(provider_of(resource_type).prefix).get(resource_type)
    return None if listed is None else listed.split()


@cache
def _read_only(prefix: str) -> dict[str, str]:
    return json.loads((READ_ONLY_FOLDER / f"{prefix}.json").read_bytes()) if prefix else {}
