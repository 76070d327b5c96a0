"""Compare one stack resource, read whole, with its template and with its baseline.

`compare_resource` gives each `Drift`, and the `Baseline` that the next scan needs. A declared value
is compared with the template. An undeclared one is compared with what it was at the first reading
after the stack's last operation, so no table of defaults is needed. Nothing here calls AWS, apart
from `References`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from trueup.aws.children.keys import EVERY_KEY, SHOWN, translated_children
from trueup.aws.services import terraform_type
from trueup.diff.compare import Difference
from trueup.diff.mask import evidence_in, mask_value, masked
from trueup.diff.noise import Noise, volatile
from trueup.diff.normalise import same, scalar_text
from trueup.diff.secrets import passwords_in
from trueup.diff.user_rules import secret_marks
from trueup.model.drift.assessment import WORLD_STAKES, Stake
from trueup.model.drift.finding import Change, Child
from trueup.model.estate.target import Target
from trueup.model.paths import join_path
from trueup.model.patterns import Attributes
from trueup.model.secrets.hashing import keyed_hash
from trueup.model.secrets.known import KnownSecrets
from trueup.model.secrets.text import MASK
from trueup.sources.cloudformation.matching import (
    NOT_WORKED_OUT,
    Match,
    is_ordered,
    is_policy,
    match,
)
from trueup.sources.cloudformation.paths import (
    Path,
    Properties,
    key_of,
    names_of,
    path_of,
    shape_at,
    sorted_form,
    value_in,
    with_value,
)
from trueup.sources.cloudformation.same_value import SameValue
from trueup.sources.cloudformation.schema import TypeSchema
from trueup.sources.properties import Declared, as_attributes, attribute_name, compare_properties
from trueup.sources.references import References

Entry = tuple[str, str, str]  # an attribute's path, a rule's name and its reason

NOT_RETURNED = ("not-read-back", "AWS has never given this property back, so it is not checked")
FILLED_IN = ("filled-in", "the template gives an empty list, which AWS may have taken for none")
_DEPLOYED = ("stack-operation", "it moved during a stack operation, and is the new baseline")
_NEW_PROPERTY = (Noise.UPGRADE.rule, "AWS has added this property to the type")
_CHILD = (Noise.CHILD.rule, Noise.CHILD.value)
_VOLATILE = (Noise.VOLATILE.rule, "AWS or another resource keeps this up to date")
# A policy on these can only narrow what other policies allow, so an open one exposes nothing.
_FILTERS = ("AWS::EC2::VPCEndpoint",)
# Settable properties that show what other resources, or AWS itself, have done.
_KEPT_BY_OTHERS = {
    "AWS::AutoScaling::AutoScalingGroup": "InstanceId TargetGroupARNs TrafficSources",
    "AWS::DynamoDB::Table": "WarmThroughput",
    "AWS::EC2::EIP": "InstanceId",
    "AWS::EC2::Instance": "Volumes BlockDeviceMappings NetworkInterfaces",
    "AWS::ElasticLoadBalancing::LoadBalancer": "Instances",
    "AWS::ElasticLoadBalancingV2::TargetGroup": "Targets",
    "AWS::IAM::ManagedPolicy": "Roles Users Groups",
    "AWS::Logs::LogGroup": "ResourcePolicyDocument",
}


@dataclass(frozen=True)
class Resource:
    """One resource of a stack, as its template declares it and as Cloud Control gave it."""

    stack: Target
    type_name: str
    physical_id: str
    schema: TypeSchema
    declared: Properties
    live: Properties
    operation: str = ""  # changes with each operation on the stack
    secret: Collection[str] = ()  # properties that take a NoEcho parameter or a dynamic reference

    @cached_property
    def passwords(self) -> KnownSecrets:
        return KnownSecrets(passwords_in([as_attributes(self.declared), as_attributes(self.live)]))


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What the rest of the scan knows about the resource."""

    declared: Declared = field(default_factory=dict)  # the children that any code holds on it
    families: Collection[str] = ()  # kinds of child that it has, or that code declares on it
    secret_rules: Sequence[Attributes] = ()  # `secret_attributes` in trueup.yaml
    references: References | None = None
    is_by_a_person: Callable[[tuple[Change, ...]], bool] = lambda _: False  # as CloudTrail shows


@dataclass(frozen=True, slots=True)
class Baseline:
    """What is stored of one resource between scans. Each key is from `paths.key_of`."""

    operation: str = ""
    revision: str = ""  # of the type's schema
    values: dict[str, Any] = field(default_factory=dict)  # undeclared
    hashes: dict[str, str] = field(default_factory=dict)  # keyed, in place of secret values
    not_returned: list[str] = field(default_factory=list)  # declared, and never given back as such
    drifted: list[str] = field(default_factory=list)  # a stack operation does not absorb these
    exposed: list[str] = field(default_factory=list)  # no scan has seen them otherwise
    # Top-level properties that held children, and those that differed from the template.
    with_children: list[str] = field(default_factory=list)
    differed: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Drift:
    """One place in the live properties, and the value that a revert would put there."""

    path: Path
    wanted: Any  # None to remove it
    changes: tuple[Change, ...]  # masked
    obstacle: str = ""  # why no patch can put it back


@dataclass(slots=True)
class Comparison:
    baseline: Baseline
    drifts: list[Drift] = field(default_factory=list)
    dropped: list[Entry] = field(default_factory=list)
    unchecked: list[Entry] = field(default_factory=list)


def compare_resource(
    resource: Resource, earlier: Baseline | None, around: Surroundings | None = None
) -> Comparison:
    comparer = _Comparer(resource, earlier, around or Surroundings())
    comparer.declared_values()
    comparer.undeclared_values()
    return comparer.found


def holds_secret(resource: Resource, around: Surroundings, path: Path, values: list[Any]) -> bool:
    """Whether any of these values, at this place, must not be stored."""
    if path[0] in resource.secret or path_of(key_of(path)) != path:
        return True
    kind = terraform_type(resource.type_name)
    for value in values:
        alone = as_attributes(with_value({}, path, value))
        marks = secret_marks(around.secret_rules, kind, [alone])
        if evidence_in(alone, kind, marks, resource.passwords) or mask_value(alone, kind) != alone:
            return True
    return False


class _Comparer:
    def __init__(self, resource: Resource, earlier: Baseline | None, around: Surroundings) -> None:
        self._resource = resource
        self._earlier = earlier or Baseline()
        self._is_first = earlier is None
        self._is_after_an_operation = (
            self._is_first or self._earlier.operation != resource.operation
        )
        self._around = around
        self._type = terraform_type(resource.type_name)
        self._attributes = as_attributes(resource.live)
        self._secret = [attribute_name(name) for name in resource.secret]
        self._kept_by_others = _KEPT_BY_OTHERS.get(resource.type_name, "").split()
        self._match = self._matched()
        self._baseline = Baseline(resource.operation, resource.schema.revision)
        self.found = Comparison(self._baseline)

    def _matched(self, drifted: Collection[Path] = ()) -> Match:
        resource = self._resource
        spelling = SameValue(resource.stack, resource.type_name, self._around.references)
        return match(resource.declared, resource.live, resource.schema, spelling, drifted)

    def declared_values(self) -> None:
        live = self._resource.live
        self.found.unchecked += [(shown_path(p), *why) for p, why in self._match.unchecked.items()]
        # A later scan may work these out, and must not then take an absence for a removal.
        self._baseline.not_returned.extend(
            key_of(path)
            for path, why in self._match.unchecked.items()
            if why == NOT_WORKED_OUT and value_in(live, self._match.live_path(path) or path) is None
        )
        in_doubt = [
            (path, self._was_removed(path, value), NOT_RETURNED)
            for path, value in self._match.absent.items()
        ]
        in_doubt += [(p, self._was_filled_by_hand(p), FILLED_IN) for p in self._match.filled]
        drifted = set()
        for path, is_drift, otherwise in in_doubt:
            if is_drift:
                self._baseline.drifted.append(key_of(path))
                drifted.add(path)
            else:
                self._baseline.not_returned.append(key_of(path))
                self.found.unchecked.append((shown_path(path), *otherwise))
        if drifted:
            self._match = self._matched(drifted)
        wanted = self._match.wanted
        for name in self._resource.declared:
            if wanted.get(name) == live.get(name):
                continue
            if why := self._why_others_added(name, wanted.get(name)):
                self.found.dropped.append((attribute_name(name), *why))
            elif changes := self._changes((name,), wanted.get(name)):
                self._baseline.differed.append(name)
                self.found.drifts.append(self._drift((name,), wanted.get(name), changes))

    def _was_removed(self, path: Path, value: Any) -> bool:
        """An absent value was removed, or else is one that the type's read never gives."""
        if (known := self._has_drifted(path)) is not None:
            return known
        if self._resource.schema.is_create_only(names_of(path)):
            return False
        if len(path) == 1 and isinstance(value, dict | list):
            return True
        live_path = self._match.live_path(path) or path
        assessed = (change.assessment for change in self._changes(live_path, value, quiet=True))
        return any(one and one.is_worse is not None and not one.is_guess for one in assessed)

    def _was_filled_by_hand(self, path: Path) -> bool:
        """A list that is declared empty holds something: the service's default, or else drift."""
        if (known := self._has_drifted(path)) is not None:
            return known
        if self._children_in(str(path[0])):
            return True
        changes = self._changes(self._match.live_path(path) or path, [], quiet=True)
        return any(change.assessment and change.assessment.is_worse for change in changes)

    def _has_drifted(self, path: Path) -> bool | None:
        """For an absent or a filled value. None if no scan since the deployment can tell."""
        key = key_of(path)
        if key in self._earlier.drifted:
            return True
        if self._is_after_an_operation or path[0] in self._earlier.differed:
            return None
        return key not in self._earlier.not_returned

    def _why_others_added(self, name: str, wanted: Any) -> tuple[str, str] | None:
        """For a list that has only gained elements, which other findings would report."""
        live = self._resource.live.get(name)
        if not isinstance(live, list) or not all(item in live for item in wanted or ()):
            return None
        if name in self._kept_by_others:
            return _VOLATILE
        keys = {child.key for child in self._children_in(name)}
        return _CHILD if keys and EVERY_KEY not in keys else None

    def undeclared_values(self) -> None:
        earlier = self._earlier
        live = {key_of(path): path for path in self._match.undeclared}
        stored = {key: path_of(key) for key in (*earlier.values, *earlier.hashes)}
        names = {str(path[0]) for path in live.values()} - self._resource.declared.keys()
        self._baseline.with_children.extend(sorted(filter(self._has_children, names)))
        for key, path in sorted((stored | live).items()):
            live_path = self._match.live_path(path)
            if key in live and live_path:
                self._undeclared(key, path, live_path)
            elif live_path is None or path[0] in self._baseline.differed:
                self._keep(key)  # it went with a declared value, and may come back with that
            elif value_in(self._resource.live, live_path) in (None, [], {}):
                self._undeclared(key, path, live_path)

    def _undeclared(self, key: str, path: Path, live_path: Path) -> None:
        earlier = self._earlier
        value = self._match.undeclared.get(path)
        before = _masked_at(path) if key in earlier.hashes else earlier.values.get(key)
        before = self._match.respelled.get(path) if before is None else before
        was_drifted = key in earlier.drifted
        if key in earlier.exposed or self._is_first:
            self._learn_unless_exposed(key, path, live_path)
        elif before is None and any(path[: len(p)] == p for p in self._match.unchecked):
            self._learn(key, path)  # the last scan could compare it with the template
        elif self._is_unmoved(key, path, before, value):
            self._learn(key, path)
        elif why := self._why_not_drift(path, live_path, before, was_drifted):
            self.found.dropped.append((shown_path(path), *why))
            if why in (_CHILD, _VOLATILE):
                self._learn(key, path)
            else:
                self._learn_unless_exposed(key, path, live_path)
        elif changes := self._changes(live_path, before):
            self._keep(key)
            self._baseline.drifted.append(key)
            obstacle = "its earlier value was a secret, of which no copy is kept"
            drift = self._drift(live_path, before, _as_unset(changes))
            is_lost = key in earlier.hashes
            self.found.drifts.append(replace(drift, obstacle=obstacle) if is_lost else drift)
        else:
            self._learn(key, path)

    def _is_unmoved(self, key: str, path: Path, before: Any, value: Any) -> bool:
        if key in self._earlier.hashes:
            return self._earlier.hashes[key] == keyed_hash(sorted_form(value))
        if before is None or value is None:
            return self._is_default(path, before if value is None else value)
        if is_ordered(names_of(path)):
            return bool(before == value)
        is_same_text = isinstance(before, str) and isinstance(value, str) and same(before, value)
        return is_same_text or scalar_text(sorted_form(before)) == scalar_text(sorted_form(value))

    def _why_not_drift(
        self, path: Path, live_path: Path, before: Any, was_drifted: bool
    ) -> tuple[str, str] | None:
        earlier = self._earlier
        name = path[0]
        steps = tuple(map(attribute_name, names_of(path)))
        if name in self._kept_by_others or volatile(self._type, steps, self._attributes):
            return _VOLATILE
        if name in self._baseline.with_children or name in earlier.with_children:
            return _CHILD
        if was_drifted:
            return None
        if self._is_after_an_operation:
            changes = _as_unset(self._changes(live_path, before, quiet=True))
            return None if changes and self._around.is_by_a_person(changes) else _DEPLOYED
        if before is None and name in earlier.differed and name not in self._baseline.differed:
            return (Noise.FOLLOWS.rule, "it came back with a declared value")
        if before is None and earlier.revision != self._baseline.revision:
            return _NEW_PROPERTY
        return None

    def _learn_unless_exposed(self, key: str, path: Path, live_path: Path) -> None:
        value = self._match.undeclared.get(path)
        is_others = path[0] in (*self._baseline.with_children, *self._kept_by_others)
        is_declared = path in self._match.unchecked or path in self._match.respelled
        changes: list[Change] = []
        if value is not None and not is_others and not is_declared:
            changes = self._exposures(path, live_path, value)
        if not changes:
            self._learn(key, path)
            return
        self._baseline.exposed.append(key)
        obstacle = "no scan has seen another value; set the one that you want in the template"
        unset = tuple(replace(change, recorded=None) for change in _as_unset(changes))
        self.found.drifts.append(Drift(live_path, None, unset, obstacle))

    def _exposures(self, path: Path, live_path: Path, value: Any) -> list[Change]:
        schema = self._resource.schema
        # What only a replacement can change is as the deployment made it.
        if value == shape_at(schema, path).default or schema.is_create_only(names_of(path)):
            return []
        if self._resource.type_name in _FILTERS and is_policy(value):
            return []
        # Few switches expose a resource by being off, and most of those are off by default.
        stakes = (Stake.PUBLIC_BLOCK,) if value is False else WORLD_STAKES
        return [
            change
            for change in self._changes(live_path, True if value is False else None, quiet=True)
            if (found := change.assessment) and found.is_worse and found.stake in stakes
        ]

    def _learn(self, key: str, path: Path) -> None:
        value = self._match.undeclared.get(path)
        if value is None:
            return
        if holds_secret(self._resource, self._around, path, [value]):
            self._baseline.hashes[key] = keyed_hash(sorted_form(value))
        else:
            self._baseline.values[key] = value

    def _keep(self, key: str) -> None:
        if key in self._earlier.hashes:
            self._baseline.hashes[key] = self._earlier.hashes[key]
        elif key in self._earlier.values:
            self._baseline.values[key] = self._earlier.values[key]

    def _changes(self, path: Path, wanted: Any, quiet: bool = False) -> tuple[Change, ...]:
        """The masked changes from the wanted value at one place to the live one."""
        resource = self._resource
        expected = as_attributes(with_value(resource.live, path, wanted) or {})
        compared = compare_properties(
            self._type,
            resource.physical_id,
            expected,
            self._attributes,
            self._around.declared,
            self._secret,
            as_attributes(resource.declared),
        )
        if quiet:
            return tuple(compared.changes)
        self.found.dropped += compared.dropped
        steps = tuple(map(attribute_name, names_of(path)))
        if compared.changes or compared.dropped or steps[0] in SHOWN.get(self._type, ()):
            return tuple(compared.changes)
        # The common comparison takes 0 for no value, and sees only a tag's key and value.
        live = value_in(resource.live, path)
        is_a_block = any(isinstance(side, dict | list) for side in (wanted, live))
        if is_a_block and same(wanted, live) and not is_ordered(names_of(path)):
            return ()
        difference = Difference(steps, wanted, wanted, live)
        marks = [dict.fromkeys(self._secret, True)]
        return (masked(difference, self._type, marks, resource.passwords),)

    def _drift(self, path: Path, wanted: Any, changes: tuple[Change, ...]) -> Drift:
        schema = self._resource.schema
        if schema.permissions("update") is None:
            return Drift(path, wanted, changes, "Cloud Control cannot update it; set it by hand")
        if schema.is_create_only(names_of(path)):
            return Drift(path, wanted, changes, "AWS cannot change it without a replacement")
        return Drift(path, wanted, changes)

    def _has_children(self, name: str) -> bool:
        return any(child.family in self._around.families for child in self._children_in(name))

    def _children_in(self, name: str) -> list[Child]:
        """The children that a live property would declare, if a template had it."""
        resource = self._resource
        bare = {"id": resource.physical_id, "arn": resource.live.get("Arn")}
        try:
            given = as_attributes({name: resource.live.get(name)}) | bare
            always = translated_children(resource.type_name, bare)
            return [c for c in translated_children(resource.type_name, given) if c not in always]
        except (AttributeError, KeyError, TypeError, ValueError):
            return []

    def _is_default(self, path: Path, value: Any) -> bool:
        """Whether a value means the same as none."""
        default = shape_at(self._resource.schema, path).default
        if default is not None:
            return scalar_text(default) == scalar_text(value)
        return value is None or value is False or value in ("", [])


def _as_unset(changes: Sequence[Change]) -> tuple[Change, ...]:
    return tuple(replace(change, declared=None, planned=False) for change in changes)


def _masked_at(path: Path) -> Any:
    """What stands for a value of which only a hash was kept. An entry still has its key."""
    step = path[-1]
    return dict(step) | {"Value": MASK} if isinstance(step, tuple) else MASK


def shown_path(path: Path) -> str:
    return join_path(tuple(map(attribute_name, names_of(path))))
