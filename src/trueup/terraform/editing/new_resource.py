"""Write the block of a resource that exists only in the cloud, with no more arguments than needed.

A `NewResource` starts from the live values and the provider's schema. The schema does not hold
defaults, so its first `arguments` leave out all that might be one. The caller plans that, and
passes the outcome to `learn_from_plan` or `learn_from_errors`, until a plan changes nothing.

An argument is named by its dotted path without indexes, such as `ttl.enabled`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from trueup.aws.imports import defaults
from trueup.aws.services import families_of
from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, with_unknown
from trueup.diff.normalise import same as is_same
from trueup.model.remedies.refusal import UnsafeEditError
from trueup.terraform.editing.adoption import is_harmless
from trueup.terraform.hcl import edit
from trueup.terraform.plan.document import Plan, PlannedResource, Values

HOLDS_A_SECRET = "it holds a secret, which stays out of code; write this resource by hand"
_SECRET = "These may be secret, and stay out of code."
_NOT_GIVEN_BACK = "An import cannot read these."
_FROM_THE_PROVIDER = ("id", "region", "tags", "tags_all")
_CONFLICT = re.compile(r'"([\w.]+)": conflicts with ([\w.]*\w)')
_ONLY_ONE = re.compile(r"can be specified, but `([\w.,]+)` were")
_INDEX = re.compile(r"\.\d+(?=\.)")
_COULD_BE_A_DEFAULT = re.compile(r"(?!arn:|[a-z]+-[0-9a-f]{8,}$|[\d.]+/\d+$)[^\n{]*(\$\{|$)")


class Blocks(list[Values]):
    """Nested blocks, as opposed to an argument that is a list of objects."""


class NewResource:
    def __init__(
        self, plan: Plan, resource: PlannedResource, schema: Values, described: Values
    ) -> None:
        """`described` has values from AWS's own description, for where the provider reads none.

        Raises UnsafeEditError if a required argument holds a secret.
        """
        self.type = resource.type
        self.ignored: dict[str, str] = {}  # the `ignore_changes` entries, each with its reason
        self._schema = schema
        self._plan = plan
        self._resource = resource
        self._rules = dict(_rules_in(schema, ""))
        self._needed: set[str] = set()  # a plan has shown that it differs from the default
        self._needed_empty: set[str] = set()  # the same, for false, 0 or an empty block
        self._dropped: set[str] = set()  # the provider refuses it beside the others
        self._verbatim: set[str] = set()  # JSON whose layout the provider compares too
        self._is_probing = True
        self._mirrors = {
            name
            for family in families_of(self.type)
            for name in (*family.shown_in, family.mirrored_in)
        }
        self.live = resource.live or {}
        unread = {k: v for k, v in described.items() if v and self.live.get(k) is None}
        self.values = defaults.as_written(self.type, self.live) | unread
        self._placeholders = defaults.placeholders(self.type, self.live) | unread
        self.ignored |= dict.fromkeys(self._placeholders, _NOT_GIVEN_BACK)
        self.values = self._without_secrets()  # all that may go into code

    def arguments(self) -> Values:
        return self._block(self._schema, self.values, "") | self._placeholders

    def learn_from_plan(self, planned: PlannedResource | None) -> bool:
        """Take in a plan of `arguments`, or None if it changed nothing. Says whether they moved."""
        before = (self.arguments(), len(self.ignored), len(self._verbatim))
        if planned:
            declared = with_unknown(planned.declared or {}, planned.unknown or {})
            differing = [path for path in self._rules if self._differs(path, declared)]
            # A change to one argument can show others as changed, so ignoring comes last.
            if not self._write_more(differing):
                never_read = [] if planned.replace_paths else self._never_read(declared)
                # A default of false often plans nothing by itself, so those wait for their turn.
                certain = [p for p in differing if not _is_empty(_values_at(declared, p))]
                for path in [*certain, *never_read] or differing:
                    self._ignore_if_unset(path)
                self._verbatim.update(p for p in self._rules if self._is_respelled(p, declared))
        self._is_probing = False
        return before != (self.arguments(), len(self.ignored), len(self._verbatim))

    def learn_from_errors(self, errors: Sequence[str]) -> bool:
        """Take in why the provider refused `arguments`. Says whether they moved."""
        before = self.arguments()
        for error in (_INDEX.sub("", text) for text in errors):
            rivals = [name for pair in _CONFLICT.findall(error) for name in pair]
            rivals += [name for names in _ONLY_ONE.findall(error) for name in names.split(",")]
            if rivals:
                self._keep_one([path for path in rivals if path in self._rules])
                continue
            words = set(re.findall(r"\w+", error))
            named = [path for path in re.findall(r"\w+(?:\.\w+)*", error) if path in self._rules]
            if not named:
                named = [path for path in self._rules if path.rpartition(".")[2] in words]
            written = set(_paths_in(before, ""))
            settable = [
                p for p in named if self._rules[p].get("optional") or "block" in self._rules[p]
            ]
            unwritten = {p for p in settable if p not in written and self._has_value(p)}
            if unwritten := unwritten.difference(_FROM_THE_PROVIDER, ["arn"]):
                self._needed.update(unwritten)
                continue
            for path in named:
                if path not in written and "required" in words:
                    self._needed_empty.add(path)
                elif path in written and path in self._needed_empty:
                    self._needed_empty.remove(path)
                    self._dropped.add(path)
                    self._ignore_if_unset(path)
                elif path in written and self._rules[path].get("computed"):
                    self._dropped.add(path)
        if self.arguments() == before and self._is_probing:
            self._is_probing = False
            self._needed.update(path for path in self._rules if self._might_be_default(path))
        return self.arguments() != before

    def lacks_a_secret(self, errors: Sequence[str]) -> bool:
        """Whether the provider asks for a value that was kept out of the code."""
        words = set(re.findall(r"\w+", " ".join(errors)))
        return any(self.live.get(name) and self.values.get(name) is None for name in words)

    def _block(self, schema: Values, values: Values, above: str) -> Values:
        written = {}
        for name, rule in schema.get("attributes", {}).items():
            if self._is_written(above + name, rule, values.get(name)):
                value = _without_nulls(values[name])
                written[name] = edit.Verbatim(value) if above + name in self._verbatim else value
        for name, rule in schema.get("block_types", {}).items():
            path = above + name
            blocks = _as_blocks(values.get(name))
            if not blocks or self._is_left_out(path, rule["block"], blocks):
                continue
            is_kept = rule.get("min_items") or path in self._needed or path in self._needed_empty
            inner = Blocks()
            for block in blocks:
                arguments = self._block(rule["block"], block, f"{path}.")
                # The provider fills in the defaults of a block only if the block is written.
                is_probed = self._is_probing and not _is_empty(block)
                if (
                    is_kept
                    or is_probed
                    or not _is_empty(arguments)
                    or self._is_off(path, arguments)
                ):
                    inner.append(arguments)
            if inner:
                written[name] = inner
        return written

    def _is_off(self, path: str, arguments: Values) -> bool:
        """Whether a block switches off something that is on by default."""
        return any(inner in self._needed_empty for inner in _paths_in(arguments, f"{path}."))

    def _is_written(self, path: str, rule: Values, value: Any) -> bool:
        if value is None or not (rule.get("required") or rule.get("optional")):
            return False
        if rule.get("required"):
            return True
        if self._is_left_out(path, rule, value):
            return False
        if _is_empty(value):
            has_other_default = defaults.is_default(self.type, path, value, self.values) is False
            return path in self._needed_empty or (value is False and has_other_default)
        return path in self._needed or not self._might_be_default(path)

    def _is_left_out(self, path: str, rule: Values, value: Any) -> bool:
        if path in self._dropped:
            return True
        if path in self._needed or path in self._needed_empty:
            return False
        is_default = not _is_empty(value) and defaults.is_default(
            self.type, path, value, self.values
        )
        return bool(is_default or path in self._mirrors or rule.get("deprecated"))

    def _might_be_default(self, path: str) -> bool:
        rule = self._rules[path]
        if rule.get("computed") or rule.get("type") not in ("string", "number", "bool"):
            return False
        return all(_COULD_BE_A_DEFAULT.match(str(v)) for v in _values_at(self.values, path))

    def _has_value(self, path: str) -> bool:
        return not _is_empty(_values_at(self.values, path))

    def _differs(self, path: str, declared: Values) -> bool:
        rule = self._rules[path]
        live, planned = _values_at(self.live, path), _values_at(declared, path)
        if path in _FROM_THE_PROVIDER:
            return False
        if "block" in rule:
            return UNKNOWN not in planned and _count(live) != _count(planned)
        if UNKNOWN in planned or not (rule.get("optional") or rule.get("required")):
            return False
        if len(live) != len(planned):  # its block is missing, so it counts only if it is set
            return False
        if None in live and any(value is not None for value in planned):
            return _sorted(live) != _sorted(planned)
        return not is_same(_sorted(live), _sorted(planned))

    def _never_read(self, declared: Values) -> list[str]:
        """A computed list that the provider leaves null shows as a change in every plan."""
        return [
            name
            for name, rule in self._schema.get("attributes", {}).items()
            if isinstance(rule.get("type"), list) and name not in _FROM_THE_PROVIDER
            if self.live.get(name) is None and declared.get(name) == UNKNOWN
        ]

    def _is_respelled(self, path: str, declared: Values) -> bool:
        live = _values_at(self.values, path)
        is_json = all(edit.json_document(value) is not None for value in live)
        return bool(live) and is_json and live != _values_at(declared, path)

    def _write_more(self, differing: Sequence[str]) -> bool:
        before = self.arguments()
        for path in differing:
            self._needed.add(path)
            values = _values_at(self.values, path)
            if any(value is not None and _is_empty(value) for value in values):
                self._needed_empty.add(path)
        return self.arguments() != before

    def _ignore_if_unset(self, path: str) -> None:
        """No code can match a default for which the cloud has no value at all."""
        *blocks, name = path.split(".")
        above = (".".join(blocks[: depth + 1]) for depth in range(len(blocks)))
        if _is_empty(_values_at(self.live, path)) and all(map(self._is_single, above)):
            entry = "".join(f"{block}[0]." for block in blocks) + name
            self.ignored.setdefault(entry, _NOT_GIVEN_BACK)

    def _is_single(self, path: str) -> bool:
        is_list = self._rules[path].get("nesting_mode") == "list"
        return is_list and _count(_values_at(self.live, path)) == 1

    def _keep_one(self, rivals: Sequence[str]) -> None:
        """Of arguments that say the same, keep one that must be written, or else the plainest."""

        def preference(path: str) -> tuple[bool, bool, int, str]:
            return (
                not self._has_value(path),
                bool(self._rules[path].get("computed")),
                len(path),
                path,
            )

        self._dropped.update(sorted(set(rivals), key=preference)[1:])

    def _without_secrets(self) -> Values:
        shown = {}
        for name, value in self.values.items():
            whole = Difference((name,), None, None, value, names=(name,))
            shown[name] = masked(whole, self.type, self._resource.marks, self._plan.secrets).live
        return self._public(self._schema, self.values, shown, "", "")

    def _public(
        self, schema: Values, values: Values, shown: Values, above: str, entry: str
    ) -> Values:
        """The values that masking leaves as they are. `entry` leads to them in `ignore_changes`."""
        public = dict(values)
        for name, value in values.items():
            path = above + name
            rule = self._rules.get(path)
            if rule is None or value == shown.get(name):
                continue
            own_entry = entry + name if entry.endswith(".") or not entry else entry
            is_settable = "block" in rule or rule.get("optional") or rule.get("required")
            if "block" in rule and isinstance(shown.get(name), list):
                inner = (
                    f"{own_entry}[0]."
                    if self._is_single(path) and own_entry != entry
                    else own_entry
                )
                public[name] = [
                    self._public(rule["block"], block, hidden, f"{path}.", inner)
                    for block, hidden in zip(value, shown[name], strict=True)
                ]
            elif rule.get("required") or rule.get("min_items"):
                raise UnsafeEditError(HOLDS_A_SECRET)
            elif not is_settable or rule.get("computed") or path in self._mirrors:
                public[name] = None
            elif isinstance(shown.get(name), dict) and shown[name].keys() == value.keys():
                secret = [key for key in value if self._is_secret(path, key, value, shown[name])]
                public[name] = {key: item for key, item in value.items() if key not in secret}
                for key in secret:
                    index = f"[{edit.render(key)}]" if own_entry != entry else ""
                    self.ignored[own_entry + index] = _SECRET
                self._needed_empty.add(path)
            else:
                public[name] = None
                self.ignored[own_entry] = _SECRET
        return public

    def _is_secret(self, path: str, key: str, entries: Values, shown: Values) -> bool:
        steps = (*path.split("."), key)
        entry = Difference(steps, None, None, entries[key], names=steps)
        return entries[key] != shown[key] and not is_harmless(self._plan, self._resource, entry)


def _rules_in(schema: Values, above: str) -> Iterator[tuple[str, Values]]:
    for name, rule in schema.get("attributes", {}).items():
        yield above + name, rule
    for name, rule in schema.get("block_types", {}).items():
        yield above + name, rule
        yield from _rules_in(rule["block"], f"{above}{name}.")


def _paths_in(arguments: Values, above: str) -> Iterator[str]:
    for name, value in arguments.items():
        yield above + name
        if isinstance(value, Blocks):
            for block in value:
                yield from _paths_in(block, f"{above}{name}.")


def _values_at(values: Values, path: str) -> list[Any]:
    """One for each block on the way."""
    *blocks, name = path.split(".")
    holders = [values]
    for step in blocks:
        holders = [block for holder in holders for block in _as_blocks(holder.get(step))]
    return [holder.get(name) for holder in holders]


def _as_blocks(value: Any) -> list[Values]:
    if isinstance(value, list):
        return [block if isinstance(block, dict) else {} for block in value]
    return [value] if isinstance(value, dict) else []


def _count(values: Sequence[Any]) -> int:
    return sum(len(_as_blocks(value)) for value in values)


def _sorted(values: Sequence[Any]) -> list[Any]:
    return sorted(values, key=lambda value: json.dumps(value, sort_keys=True, default=str))


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_is_empty, value.values()))
    if isinstance(value, list):
        return all(map(_is_empty, value))
    return not value


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
