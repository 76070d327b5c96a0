"""Line up what a template declares for a resource with what Cloud Control gives back.

`match` walks both together. It gives the live properties as they would be if every declared value
held, so any difference from the live ones is drift. On the way it collects the values that the
template does not declare, those that the answer leaves out, and those that cannot be compared.

AWS gives lists back in any order, so the paths in a `Match` count positions in the declared list.
`Match.live_path` converts them.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from trueup.aws.rows.children import UNRESOLVED
from trueup.diff.normalise import as_list, canonical, document, scalar_text
from trueup.sources.cloudformation.paths import EntryFields, Path, Properties, names_of, sorted_form
from trueup.sources.cloudformation.same_value import SameValue, is_transformed, looks_alike
from trueup.sources.cloudformation.schema import Names, Shape, TypeSchema
from trueup.sources.cloudformation.template import read_yaml

WRITE_ONLY = ("write-only", "AWS never gives this property back, so it is not checked")
NOT_WORKED_OUT = ("unresolved", "only CloudFormation knows the declared value")
ALIASED = ("key-alias", "the key that an alias names could not be read, so it is not checked")

# Most schemas do not mark their sets as unordered, so order counts only in these lists.
_ORDERED = re.compile(
    r"(Command|Commands|EntryPoint|Args|Arguments|CacheBehaviors|Layers|KeySchema|Columns|Stages"
    r"|Steps|Functions|DomainNameServers|DnsServers|PartitionKeys)$"
)
# Lists of settings by key. AWS adds entries to them: the stack's tags, and every default.
_SETTINGS = re.compile(r"(Tags|Attributes|Settings|Parameters|Options)$")
_SETTING_KEYS = ("Key", "TagKey", "ParameterKey", "ParameterName", "OptionName", "Name")
# Other lists to which AWS adds entries of its own, such as a root volume or a second tunnel.
_FILLED_IN = re.compile(r"(Volumes|BlockDeviceMappings|Schema|TunnelOptionsSpecifications)$")
_REDACTED = re.compile(r"\*{3,}|HIDDEN_DUE_TO_SECURITY_REASONS|<?REDACTED>?")
_MOST_PAIRS = 10_000  # past this, a list's elements are paired only by equality or by name


@dataclass(slots=True)
class Match:
    wanted: Properties = field(default_factory=dict)
    undeclared: dict[Path, Any] = field(default_factory=dict)  # live values
    absent: dict[Path, Any] = field(default_factory=dict)  # declared values
    # Lists that are declared empty and are not. An empty one may stand for the default.
    filled: list[Path] = field(default_factory=list)
    unchecked: dict[Path, tuple[str, str]] = field(default_factory=dict)  # rule and reason
    # The declared form of each value that is live in a like one. Those are in `undeclared` too.
    respelled: dict[Path, Any] = field(default_factory=dict)
    positions: dict[Path, int] = field(default_factory=dict)  # of declared elements, when live
    differences: int = 0

    def live_path(self, path: Path) -> Path | None:
        """None if it leads through a declared element that is not live."""
        steps = [
            self.positions.get(path[: depth + 1]) if isinstance(step, int) else step
            for depth, step in enumerate(path)
        ]
        return None if None in steps else tuple(step for step in steps if step is not None)


@dataclass(frozen=True, slots=True)
class _Place:
    path: Path
    shape: Shape
    holder: Any = None  # the declared block that has this value
    in_document: bool = False
    in_policy: bool = False

    @property
    def names(self) -> Names:
        return names_of(self.path)

    def field(self, name: str, holder: Any = None) -> "_Place":
        return replace(self, path=(*self.path, name), shape=self.shape.field(name), holder=holder)

    def item(self, step: int) -> "_Place":
        return replace(self, path=(*self.path, step), shape=self.shape.item)


def match(
    declared: Properties,
    live: Properties,
    schema: TypeSchema,
    same: SameValue,
    drifted: Collection[Path] = (),
) -> Match:
    """`drifted` are absent or filled values, from an earlier `Match`, known to be drift."""
    found = Match()
    matcher = _Matcher(declared, schema, same, drifted, found)
    found.wanted = matcher.fields(declared, live, _Place((), schema.root))
    return found


def is_ordered(names: Names) -> bool:
    return bool(_ORDERED.search(names[-1]))


@dataclass(frozen=True, slots=True)
class _Matcher:
    resource: Properties
    schema: TypeSchema
    same: SameValue
    drifted: Collection[Path]
    found: Match

    def value(self, declared: Any, live: Any, at: _Place) -> Any:
        """The live value with the declared one laid over it."""
        if declared == live and type(declared) is type(live):
            if not isinstance(live, dict | list):
                return live
        elif isinstance(declared, str) and _is_unknown(declared, live):
            self.found.unchecked[at.path] = NOT_WORKED_OUT
            self._undeclared(live, at)
            return live
        elif isinstance(live, str) and _REDACTED.fullmatch(live):
            self.found.unchecked[at.path] = WRITE_ONLY
            return live
        if sides := _as_documents(declared, live):
            return self._document(sides, live, at)
        if isinstance(declared, dict) and isinstance(live, dict):
            return self.fields(declared, live, at)
        if declared == [] and live and not at.in_document and at.path not in self.drifted:
            self.found.filled.append(at.path)
            self._undeclared(live, at)
            return live
        if isinstance(declared, list) or isinstance(live, list):
            return self._list(declared, live, at)
        means = self.same.means(declared, live, at.names)
        if means is None:
            self.found.unchecked[at.path] = ALIASED
        if means is not False or self._is_transformed(live, at):
            return live
        if _is_respelled(declared, live, at):
            self.found.respelled[at.path] = declared
            self._undeclared(live, at)
            return live
        self.found.differences += 1
        return at.shape.typed(declared)

    def fields(self, declared: Properties, live: Properties, at: _Place) -> Properties:
        is_exact = at.in_document or (bool(at.path) and not at.shape.is_structure)
        wanted = dict(live)
        for name, value in declared.items():
            place = at.field(name, declared)
            if self.schema.is_write_only(place.names):
                self.found.unchecked[place.path] = WRITE_ONLY
            elif live.get(name) is not None:
                wanted[name] = self.value(value, live[name], place)
            elif _has_unknown(value):
                self.found.unchecked[place.path] = NOT_WORKED_OUT
            elif (
                place.path in self.drifted
                or (is_exact and _is_set(value))
                or (at.path and _is_replaced_choice(value, declared, live))
            ):
                self.found.differences += 1
                wanted[name] = place.shape.typed(value)
            elif _is_set(value) and not self._is_default(value, place):
                self.found.absent[place.path] = place.shape.typed(value)
        has_another_choice = any(wanted[name] == {} for name in wanted.keys() - live.keys())
        for name in live.keys() - declared.keys():
            is_added = is_exact and _is_added_by_hand(name, live[name], at)
            if is_added or (has_another_choice and isinstance(live[name], dict)):
                self.found.differences += 1
                del wanted[name]
            else:
                self._undeclared(live[name], at.field(name))
        return wanted

    def _document(self, sides: tuple[Any, Any], live: Any, at: _Place) -> Any:
        """A JSON document may be text on either side. It is given back in the live side's form."""
        inside = _Place(at.path, Shape((), {}), in_document=True, in_policy=is_policy(sides[0]))
        trial = self._trial()
        compare = trial.fields if isinstance(sides[0], dict) else trial._list
        wanted = compare(*sides, inside)
        if trial.found.unchecked:
            self.found.unchecked[at.path] = next(iter(trial.found.unchecked.values()))
        if not trial.found.differences or self._is_transformed(live, at):
            if trial.found.unchecked or trial.found.undeclared:
                self.found.undeclared[at.path] = live
            if trial.found.undeclared and not trial.found.unchecked:
                self.found.respelled[at.path] = _in_form_of(live, sides[0])
            return live
        self.found.differences += trial.found.differences
        return _in_form_of(live, wanted)

    def _list(self, declared: Any, live: Any, at: _Place) -> Any:
        items, live_items = (
            side if isinstance(side, list) else [side] for side in (declared, live)
        )
        before = self.found.differences
        pairs = self._pairs(items, live_items, at)
        wanted = dict(enumerate(live_items))
        missing = {}
        for position, item in enumerate(items):
            place = at.item(position)
            if position in pairs:
                self.found.positions[place.path] = paired = pairs[position]
                wanted[paired] = self.value(item, live_items[paired], place)
            elif any(item == items[other] for other in pairs):
                continue  # the service keeps one of two equal elements
            elif item == UNRESOLVED:  # it may stand for no element at all
                self.found.unchecked[place.path] = NOT_WORKED_OUT
            else:
                self.found.differences += 1
                missing[position] = place.shape.typed(item)
        for position in wanted.keys() - pairs.values():
            if not at.in_document and self._is_filled_in(live_items[position], at):
                self._entry(live_items[position], at)
            else:
                self.found.differences += 1
                del wanted[position]
        result = [*wanted.values(), *missing.values()]
        if is_ordered(at.names) and not at.shape.is_unordered and len(wanted) == len(pairs):
            placed = {position: wanted[paired] for position, paired in pairs.items()} | missing
            in_order = [placed[position] for position in sorted(placed)]
            self.found.differences += in_order != result
            result = in_order
        if self.found.differences == before or self._is_transformed(live, at):
            self.found.differences = before
            return live
        return result

    def _pairs(self, declared: list[Any], live: list[Any], at: _Place) -> dict[int, int]:
        """For each declared element, the position of the live one that is a version of it."""
        if len(declared) == len(live) == 1 and not _identity(declared[0], at.names):
            return {0: 0}
        pairs: dict[int, int] = {}
        for key in (_sorted_text, lambda item: _identity(item, at.names)):
            waiting: dict[object, list[int]] = {}
            for position in reversed(_unpaired(live, pairs.values())):
                waiting.setdefault(key(live[position]), []).append(position)
            waiting.pop((), None)
            for position in _unpaired(declared, pairs):
                if alike := waiting.get(key(declared[position])):
                    pairs[position] = alike.pop()
        left, free = _unpaired(declared, pairs), _unpaired(live, pairs.values())
        if len(left) * len(free) > _MOST_PAIRS:
            return pairs
        distances = [
            (distance, position, candidate)
            for position in left
            for candidate in free
            if (distance := self._distance(declared[position], live[candidate], at.item(position)))
        ]
        for _, position, candidate in sorted(distances):
            if position not in pairs and candidate not in pairs.values():
                pairs[position] = candidate
        return pairs

    def _distance(self, declared: Any, live: Any, at: _Place) -> tuple[int, ...] | None:
        """How unlike two elements are. None if they cannot be versions of one thing."""
        trial = self._trial()
        trial.value(declared, live, at)
        found = trial.found
        unlike = found.differences + len(found.absent)
        if found.differences and (_identity(declared, at.names) or unlike * 2 > _size(declared)):
            return None
        return unlike, len(found.unchecked), len(found.undeclared)

    def _trial(self) -> "_Matcher":
        return replace(self, drifted=(), found=Match())

    def _is_transformed(self, live: Any, at: _Place) -> bool:
        transform = None if at.in_document else self.schema.transforms.get(at.names)
        return bool(transform and is_transformed(transform, (self.resource, at.holder), live))

    def _is_default(self, value: Any, at: _Place) -> bool:
        default = at.shape.default
        if default is not None:
            return scalar_text(default) == scalar_text(at.shape.typed(value))
        return not isinstance(value, dict | list) and bool(self.same.means(value, None, at.names))

    def _is_filled_in(self, item: Any, at: _Place) -> bool:
        is_listed = isinstance(item, dict) and _FILLED_IN.search(at.names[-1])
        return bool(is_listed or _identity(item, at.names))

    def _undeclared(self, live: Any, at: _Place) -> None:
        """Collect each settable value at or below a place."""
        if self.schema.is_read_only(at.names) or self.schema.is_write_only(at.names):
            return
        if isinstance(live, dict) and live and not is_policy(live):
            for name, inner in live.items():
                self._undeclared(inner, at.field(name))
        elif isinstance(live, list) and all(_identity(item, at.names) for item in live):
            for item in live:
                self._entry(item, at)
        elif live is not None:
            self.found.undeclared[at.path] = self._settable(live, at.names)

    def _entry(self, item: Properties, at: _Place) -> None:
        entry = self._settable(item, at.names)
        step = _identity(item, at.names) or _name_fields(entry)
        self.found.undeclared[(*at.path, step)] = entry

    def _settable(self, value: Any, names: Names) -> Any:
        if isinstance(value, list):
            return [self._settable(item, names) for item in value]
        if not isinstance(value, dict):
            return value
        kept = (name for name in value if not self.schema.is_read_only((*names, name)))
        return {name: self._settable(value[name], (*names, name)) for name in kept}


def _sorted_text(value: Any) -> str:
    return scalar_text(sorted_form(value))


def _identity(item: Any, names: Names) -> EntryFields:
    """The step that picks an entry from a list of settings. Empty for any other element."""
    if not isinstance(item, dict) or not _SETTINGS.search(names[-1]):
        return ()
    key = next((name for name in _SETTING_KEYS if isinstance(item.get(name), str)), None)
    if key is None or (key == "Name" and "Value" not in item and len(item) > 1):
        return ()
    return tuple(
        (name, item[name]) for name in (key, "Namespace") if isinstance(item.get(name), str)
    )


def _name_fields(entry: Properties) -> EntryFields:
    plain = {name: value for name, value in entry.items() if isinstance(value, str)}
    named = {name: plain[name] for name in plain if name.endswith(("Name", "Device"))}
    return tuple(sorted((named or plain).items()))


def _unpaired(items: list[Any], taken: Any) -> list[int]:
    return sorted(set(range(len(items))).difference(taken))


def _as_documents(declared: Any, live: Any) -> tuple[Any, Any] | None:
    """Both sides parsed, if either is JSON text or a policy."""
    sides = (declared, live)
    if not any(isinstance(side, str) or is_policy(side) for side in sides):
        return None
    left, right = (document(s if isinstance(s, str) else json.dumps(s)) for s in sides)
    if isinstance(left, dict) != isinstance(right, dict):  # a document may be given as YAML
        left = read_yaml(declared) if isinstance(declared, str) and not left else left
        right = read_yaml(live) if isinstance(live, str) and not right else right
    return (left, right) if left is not None and type(left) is type(right) else None


def is_policy(value: Any) -> bool:
    """A WAF rule also has a `Statement`, and that has no `Effect`."""
    statements = as_list(value.get("Statement")) if isinstance(value, dict) else []
    return any(isinstance(statement, dict) and "Effect" in statement for statement in statements)


def _in_form_of(live: Any, parsed: Any) -> Any:
    return json.dumps(parsed) if isinstance(live, str) else parsed


def _is_respelled(declared: Any, live: Any, at: _Place) -> bool:
    """Services tidy up names and choices. None changes a user's own data."""
    is_data = at.in_policy or "Variables" in at.names or at.names[0].endswith("Tags")
    return not is_data and looks_alike(scalar_text(declared), scalar_text(live))


def _is_added_by_hand(name: str, value: Any, at: _Place) -> bool:
    """For a new key in a map or a document. Services add plain defaults to those."""
    if at.in_policy:
        return _is_set(value) and name not in ("Version", "Id", "Sid")
    if at.names[-1].endswith("Variables"):
        return _is_set(value)
    return at.in_document and isinstance(value, dict | list) and _is_set(value)


def _is_unknown(declared: str, live: Any) -> bool:
    if _has_unknown(declared):
        return True
    # GetTemplate gives a question mark for each character outside ASCII.
    return isinstance(live, str) and live.encode("ascii", "replace").decode() == declared


def _has_unknown(value: Any) -> bool:
    return any(UNRESOLVED in text or "{{resolve:" in text for text in map(str, _leaves(value)))


def _is_set(value: Any) -> bool:
    return canonical(value, in_document=True) not in (None, "")


def _is_replaced_choice(value: Any, declared: Properties, live: Properties) -> bool:
    """An empty block can be a choice, as WAF's `Block: {}` is against `Allow: {}`."""
    is_a_choice = value == {} and len(declared) == 1
    return is_a_choice and any(isinstance(other, dict) for other in live.values())


def _size(value: Any) -> int:
    return sum(1 for _ in _leaves(value))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)
    else:
        yield value
