"""Each value that a plan would write, beside what is known to have been applied there."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from trueup.diff.normalise import UNKNOWN, has_unknown, same
from trueup.model.estate.workspace import ResourceCode
from trueup.model.remedies.fix import WrittenValue
from trueup.sources.workspaces.drift import applied_values, declared_digests
from trueup.sources.workspaces.drift.applied_values import ARGUMENTS, FORMER, Digests, digests_of
from trueup.sources.workspaces.revert.steps import planned_changes
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import declared_values, shaped


class WrittenValues:
    def __init__(
        self, plan: Plan, code: Mapping[str, ResourceCode], record: Mapping[str, str]
    ) -> None:
        self._plan = plan
        self._code = code
        self._record = record

    def __iter__(self) -> Iterator[WrittenValue]:
        for resource in self._plan.by_address.values():
            yield from self.of(resource)

    def of(self, resource: PlannedResource) -> Iterator[WrittenValue]:
        if resource.action == "create":
            yield from self._created(resource)
        elif resource.action in ("update", "replace"):
            yield from self._changed(resource)

    def _changed(self, resource: PlannedResource) -> Iterator[WrittenValue]:
        block = self._code.get(resource.config_address)
        for difference, change in planned_changes(self._plan, resource, block):
            if has_unknown(difference.declared):
                if resource.action == "update" or self._hides_code(resource, change.attribute):
                    yield WrittenValue(resource.address, change.path, UNKNOWN)
            elif not (difference.moved and same(difference.declared, difference.recorded)):
                yield from self._compared(resource, difference.attribute)

    def _created(self, resource: PlannedResource) -> Iterator[WrittenValue]:
        address = resource.address
        record = self._applied(resource)
        if not record and not resource.recorded:
            yield WrittenValue(address, "", "a new resource")
            return
        declared = declared_values(resource)
        names = {*declared, *(key for key in record if key.isidentifier())}
        block = self._code.get(resource.config_address)
        if block and ARGUMENTS in record:
            # An argument that was cut may leave only an unknown value behind.
            arguments = applied_values.arguments_digest(block)
            yield WrittenValue(address, "the list of arguments", arguments, (record[ARGUMENTS],))
            if arguments == record[ARGUMENTS]:
                names &= {*block.lines, "tags", "region"}
        for name in sorted(names):
            if has_unknown(declared.get(name)) and self._hides_code(resource, name):
                yield WrittenValue(address, name, UNKNOWN)
            else:
                yield from self._compared(resource, name)

    def _compared(self, resource: PlannedResource, name: str) -> Iterator[WrittenValue]:
        """One value for each known part of an attribute."""
        value = {name: declared_values(resource).get(name)}
        declared = digests_of(value)
        followed = digests_of(value, self._former_ids)
        sides = (side for side in (resource.recorded, resource.live) if side is not None)
        applied = [digests_of({name: shaped(resource, side).get(name)}) for side in sides]
        if record := self._applied(resource):
            applied.append({k: v for k, v in record.items() if k.partition(".")[0] == name})
        unknown = {k: part for k, part in applied_values.parts(value).items() if has_unknown(part)}
        below = tuple(f"{k}." for k, part in unknown.items() if not applied_values.is_nested(part))
        for key in sorted({*declared, *(key for side in applied for key in side)} - unknown.keys()):
            if not key.startswith(below):
                before = tuple(side.get(key) for side in applied)
                written = followed.get(key) if followed.get(key) in before else declared.get(key)
                yield WrittenValue(resource.address, name, written, before)

    def _hides_code(self, resource: PlannedResource, name: str) -> bool:
        """Whether an unknown in a new object may come from the code, and not from the provider."""
        block = self._code.get(resource.config_address)
        if block and name not in block.lines:
            return False
        is_whole = declared_values(resource).get(name) is UNKNOWN
        if block is None or (is_whole and name not in block.nullable):
            return True
        return self._plan.acts_beside(resource)

    def _applied(self, resource: PlannedResource) -> Digests:
        return declared_digests.digests(self._record.get(resource.address, ""))

    @cached_property
    def _former_ids(self) -> dict[str, str]:
        """A reference may follow an object that was deleted and made anew, and no other."""
        return {
            resource.live[name]: record[key]
            for resource in self._plan.by_address.values()
            if resource.live and (record := self._applied(resource))
            for name, key in FORMER.items()
            if key in record and resource.live.get(name)
        }
