"""Mask the secrets in a plan's addresses, and find the engine's own address again.

A `for_each` key can be a webhook's URL. A plan is masked as soon as it is read, so the rest of
trueup only ever has the masked address. The two places that need the real one, a `-target` and an
edit of code, look it up in the plan with `engine_address`.
"""

from collections.abc import Iterator
from typing import Any

from trueup.model.secrets.text import mask_address

_ENGINE_ADDRESSES = "trueup_engine_addresses"
_FIELDS = ("address", "previous_address", "module_address")
_LISTS = ("resource_changes", "resource_drift", "action_invocations")


def mask_addresses(document: dict[str, Any]) -> dict[str, Any]:
    """Mask a `show -json` document that has just been parsed, in place, and give it back."""
    real = {}
    for entry in _entries(document):
        for name in _FIELDS:
            address = entry.get(name)
            if isinstance(address, str) and (hidden := mask_address(address)) != address:
                entry[name] = hidden
                real[hidden] = address
    if real:
        document[_ENGINE_ADDRESSES] = real
    return document


def engine_addresses(document: dict[str, Any]) -> dict[str, str]:
    """The engine's own address for each one that was masked."""
    return dict(document.get(_ENGINE_ADDRESSES, {}))


def engine_address(document: dict[str, Any], address: str) -> str:
    return str(document.get(_ENGINE_ADDRESSES, {}).get(address, address))


def _entries(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name in _LISTS:
        yield from _objects(document.get(name))
    state = document.get("prior_state")
    for values in (
        state.get("values") if isinstance(state, dict) else None,
        document.get("planned_values"),
    ):
        if isinstance(values, dict):
            yield from _in_modules([values.get("root_module")])


def _in_modules(modules: Any) -> Iterator[dict[str, Any]]:
    for module in _objects(modules):
        yield module
        yield from _objects(module.get("resources"))
        yield from _in_modules(module.get("child_modules"))


def _objects(items: Any) -> Iterator[dict[str, Any]]:
    """A saved plan is the user's input, and whoever reads it next names its faults."""
    return (
        (item for item in items if isinstance(item, dict)) if isinstance(items, list) else iter(())
    )
