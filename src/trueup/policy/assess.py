"""Assess a change by the providers' tables, while its whole resource is still in sight.

The resource as it is live is held against the same resource with this one change undone. So a
rule that opens to `*` counts only if it allows, and the last range to leave an allowlist opens it.
Each change is assessed both ways, so that a revert is judged by the same tables as the drift.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from trueup.model.drift.assessment import WORLD_STAKES, Assessment, Stake
from trueup.model.drift.change_kinds import is_reordering
from trueup.model.drift.finding import Change
from trueup.model.paths import block_names, names_in, split_path
from trueup.model.patterns import fits_path, fits_type
from trueup.policy.direction import (
    SAME,
    WORSE,
    direction,
    is_any_address,
    is_one_of,
    reach,
    wider_value,
)
from trueup.policy.edit import Edit, parsed
from trueup.policy.statements import assess_in_statement, assess_statements
from trueup.policy.traffic import assess_traffic
from trueup.providers import provider_of, traits_of
from trueup.providers.guesses import GUESSES
from trueup.providers.traits import Setting, Worse

Names = tuple[str, ...]
Readings = dict[int, list[Any]]  # the values of each setting, by its number
Fields = ChainMap[str, Any]  # a block's own, and then those of the blocks above it

FREE_FORM = ("tags", "labels", "annotations", "data", "variables", "app_settings", "env")


def assess(resource_type: str, resource: Mapping[str, Any], edit: Edit) -> Assessment | None:
    """Give the gravest way in which the edit is worse; or else, in which it is safer."""
    if not edit.steps:
        return None
    default = traits_of(resource_type).defaults.get(str(edit.steps[0]))
    if default and edit.intended is None and len(edit.steps) == 1:
        edit = replace(edit, intended=default)
    if "Statement" in edit.steps[:-2]:
        inside = edit.steps.index("Statement") + 2
        _, fields = _block_at(resource, edit.steps[:inside])
        return assess_in_statement(fields.maps[0], edit.steps[inside:], edit)
    return (
        assess_traffic(resource_type, resource, edit)
        or assess_statements(edit)
        or _by_settings(resource_type, resource, edit)
    )


def assessment_of(resource_type: str, change: Change) -> Assessment | None:
    """Give the change's own assessment, or else what can be told without its resource."""
    if change.assessment or change.masked or not change.path or is_reordering(change):
        return change.assessment
    intended = change.declared if change.planned else change.recorded
    edit = Edit(split_path(change.path), intended, change.live, change.element)
    found = assess(resource_type, {}, edit)
    # A field that is out of sight may turn the answer round, as a rule's `action = "deny"` does.
    settings = _settings(resource_type)
    is_in_doubt = any(settings[n].unless for n in _fitting(resource_type, names_in(change.path)))
    return replace(found, is_guess=True) if found and is_in_doubt else found


def _by_settings(resource_type: str, resource: Mapping[str, Any], edit: Edit) -> Assessment | None:
    *above, name = edit.steps
    if not isinstance(name, str):
        return None
    names, fields = _block_at(resource, above)
    sides = [fields.new_child({name: value}) for value in _both_values(fields.maps[0], name, edit)]
    is_qualifier = name in _qualifiers(resource_type)
    # A rule's `access` or `direction` decides whether all its other fields count.
    read = {name, *fields.maps[0]} if is_qualifier else {name}
    intended, live = (_readings(resource_type, names, side, read) for side in sides)
    settings = _settings(resource_type)
    forward = _gravest(settings, intended, live, edit)
    back = _gravest(settings, live, intended, replace(edit, intended=edit.live, live=edit.intended))
    if back and back.is_worse:
        return replace(forward or replace(back, is_worse=None), revert_stake=back.stake)
    return forward


def _gravest(
    settings: Sequence[Setting], before: Readings, after: Readings, edit: Edit
) -> Assessment | None:
    numbers = sorted({*before, *after})
    found = [one for n in numbers for one in _compared(settings[n], before[n], after[n], edit)]
    if not found and any(settings[number].worse is Worse.SOURCES for number in numbers):
        return Assessment(Stake.ISOLATION, None)  # so that its `0.0.0.0/0` raises no alarm
    if any(one.stake in WORLD_STAKES and not one.is_worse for one in found):
        found = [one for one in found if one.stake is not Stake.ISOLATION]  # all got in before
    return min(found, key=lambda one: (not one.is_worse, one.stake.rank), default=None)


def _compared(
    setting: Setting, intended: list[Any], live: list[Any], edit: Edit
) -> Iterator[Assessment]:
    worse = setting.worse
    is_whole_block = edit.is_element and isinstance(edit.intended or edit.live, dict)
    if worse is Worse.WIDER and is_whole_block and edit.live is None:
        return  # a rule that is gone lists no ports, and yet admits none
    if worse is Worse.WIDER and (is_whole_block or edit.steps[-1] in setting.unless):
        worse = Worse.MORE
    stake = setting.stake
    way = direction(worse, intended, live)
    if way == SAME and worse in (Worse.SOURCES, Worse.ALLOWLIST):
        stake, way = Stake.ISOLATION, reach(intended, live)
    if way != SAME:
        yield Assessment(stake, way == WORSE, any(setting is guess for guess in GUESSES))


def _block_at(resource: Mapping[str, Any], steps: Sequence[str | int]) -> tuple[Names, Fields]:
    """Follow the steps, also into a JSON document. A block that is not live has no fields."""
    names: list[str] = []
    fields = Fields(dict(resource))
    value: Any = resource
    for step in steps:
        if (
            isinstance(value, dict)
            and names[-1:] == ["Statement"]
            and step in (0, value.get("Sid"))
        ):
            continue  # a policy may give its one statement without a list
        if not isinstance(value, list):
            value = parsed(value.get(step)) if isinstance(value, Mapping) else None
            names += [step] if isinstance(step, str) else []
        elif isinstance(step, int):
            value = value[step] if step < len(value) else None
        else:
            value = next((item for item in value if step in _names_of(item)), None)
        if not isinstance(value, list):
            fields = fields.new_child(value if isinstance(value, dict) else {})
    return tuple(names), fields


def _names_of(block: Any) -> list[Any]:
    return [*block_names(block), block.get("Sid")] if isinstance(block, dict) else []


def _both_values(block: Mapping[str, Any], name: str, edit: Edit) -> tuple[Any, Any]:
    if not edit.is_element:
        return edit.intended, edit.live
    # One other element is enough to show that the list is not empty.
    listed = block.get(name)
    others = (
        (item for item in listed if item != edit.live) if isinstance(listed, list) else iter(())
    )
    other = next(others, None)
    intended = edit.intended
    if edit.intended_list == [] and not isinstance(edit.live, dict):
        return [], [other, edit.live]  # an empty list may mean all, as one of ports does
    if intended is None and edit.intended_list:
        wider = () if edit.is_in_a_long_list else edit.intended_list
        intended = wider_value(edit.live, wider)  # then it is that, narrowed
        if intended is None and other is None:  # it took the place of all that was there
            intended = edit.intended_list[0]
    live = edit.live
    if live is None:
        live = wider_value(edit.intended, edit.replacements())  # then it is that, widened
    return [other, intended], [other, live]


def _readings(resource_type: str, names: Names, fields: Fields, read: set[str]) -> Readings:
    """Gather the values of each setting, by its number, at and below some fields of a block."""
    readings: Readings = defaultdict(list)
    settings = _settings(resource_type)
    for name in sorted(read):
        for path, value, around in _walk((*names, name), fields[name], fields):
            for number in _fitting(resource_type, path):
                readings[number] += [value] if _counts(settings[number], around) else []
    return readings


def _walk(names: Names, value: Any, fields: Fields) -> Iterator[tuple[Names, Any, Fields]]:
    value = parsed(value)
    if isinstance(value, list):
        for item in value:
            yield from _walk(names, item, fields)
    elif value is not None and value != "":
        yield names, value, fields
        if isinstance(value, dict):
            inside = fields.new_child(value)
            for name, inner in value.items():
                yield from _walk((*names, name), inner, inside)


def _counts(setting: Setting, fields: Fields) -> bool:
    if any(is_one_of(values, fields.get(name)) for name, values in setting.unless.items()):
        return False
    if not all(is_one_of(values, fields.get(name)) for name, values in setting.only.items()):
        return False
    if not setting.open_by:
        return True
    listed = (fields.get(name) for name in setting.open_by.split())
    return any(
        is_any_address(source)
        for sources in listed
        for source in (sources if isinstance(sources, list) else [sources])
    )


@cache
def _settings(resource_type: str) -> tuple[Setting, ...]:
    """The provider's own, and then the guesses."""
    listed = (*provider_of(resource_type).settings, *GUESSES)
    return tuple(setting for setting in listed if fits_type(setting.types, resource_type))


@cache
def _qualifiers(resource_type: str) -> set[str]:
    return {name for setting in _settings(resource_type) for name in setting.unless}


@lru_cache(maxsize=16384)
def _fitting(resource_type: str, names: Names) -> list[int]:
    settings = _settings(resource_type)
    fitting = [n for n, setting in enumerate(settings) if fits_path(setting.attributes, names)]
    own = [n for n in fitting if not any(settings[n] is guess for guess in GUESSES)]
    if own or any(name in FREE_FORM for name in names[:-1]):
        return own
    return fitting[:1] + [n for n in fitting[1:] if settings[n].stake is Stake.PRIVILEGE]
