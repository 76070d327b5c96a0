"""A kind of child that is declared as data: the calls that read, remove and restore it.

A child's value is the item that the reads give. Expressions (`aws/expressions.py`) are over that
item, with `parent` added. A text with `{expressions}` in it is a template.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from botocore import xform_name

from trueup.aws.expressions import fill_template, pick
from trueup.aws.models import fit_to_shape, input_shape
from trueup.aws.rows.additions import Addition
from trueup.aws.rows.calls import Call, FollowUp, Link, Read, to_terraform_blocks
from trueup.aws.rows.children import (
    EVERY_KEY,
    NOT_GIVEN_OUT,
    UNRESOLVED,
    ApiCall,
    ChildFamily,
    Declaration,
    ReadApi,
    Translation,
    Values,
)
from trueup.aws.rows.listing import iam_prefix
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child, Risk

ALWAYS = "`true`"
Fields = Mapping[str, str]  # an expression for each Terraform attribute


@dataclass(eq=False)
class ApiFamily(ChildFamily):
    name: str
    _: KW_ONLY
    risk: Risk | None = None  # None for a policy document, which is graded by what it says
    service: str  # as botocore spells it
    resource_type: str
    parent: Link
    reads: tuple[Read, ...]  # each is made for every item of the one before, and adds to it
    label: str  # a template
    remove: Call | None  # None with `unremovable_reason`
    restore: Call | None  # None where nothing can put it back
    written: Fields | Callable[[Values], Values]  # what `adopt` writes, besides the parent
    imported_as: str | None  # a template; None where the provider imports none
    # The attributes that tell a parent's children apart. With none, a parent has one at most.
    key: Fields = field(default_factory=dict)
    # The id that AWS gives each. Code then declares one by that id alone, on whatever parent.
    id: str | None = None
    declared_id: str = "id"  # over a declaration
    declared_on: str | None = None  # what declarations name as the parent, if not the parent
    # For a key's attribute that a declaration spells otherwise, an expression over the declaration.
    declared_key: Fields = field(default_factory=dict)
    also_declared_by: Mapping[str, Declaration | None] = field(default_factory=dict)  # None: alike
    # By CloudFormation type: from its properties, in snake case, to `resource_type`'s attributes.
    cloudformation: Mapping[str, str] = field(default_factory=dict)
    # CloudFormation types whose properties are the attributes of one in `also_declared_by`.
    cloudformation_as: Mapping[str, str] = field(default_factory=dict)
    where: str = "@"  # which items are children, and what is kept of each
    tidied: Callable[[Values], Values] | None = None  # where an expression cannot say that
    built_in: str | None = None  # true of what AWS makes, by a field that lets nobody else in
    additions: tuple[Addition, ...] = ()
    automatic: str | None = None  # true of what a machine may have added
    public: str | None = None  # true if it lets anyone in
    harmless: str | None = None  # true if it does not have the family's risk
    protection: str | None = None  # gives what it does for the parent's safety, if anything
    lossy: str | None = None  # true if `restore` could not put all of it back
    lossy_reason: str = NOT_GIVEN_OUT
    saves: tuple[Read, ...] = ()  # made only before a removal; each adds fields to the child
    then: tuple[FollowUp, ...] = ()  # after `restore`
    dependents: tuple[ChildFamily, ...] = ()  # deleted along with it
    dependents_on: str = ""  # a template for their parent's name
    is_switched_off: bool = False
    read_only: str = ""
    new_ids: str = ""
    undeclarable: str | None = None  # true if `resource_type` cannot say it
    calls: str | None = None  # those that add one, if not just `restore`'s
    quoted: str | None = None  # what such a call repeats, if not the key
    attribute: str | None = None  # the path of its change, if not the family's name
    mirrored_in: str | None = None
    absent_codes: tuple[str, ...] = ()
    reset: str | None = None
    set_only_once: tuple[str, ...] = ()
    waived_by: tuple[str, ...] = ()
    version_unless: str | None = None
    unremovable_reason: str | None = None
    call_names_parent: bool = True
    is_access: bool | None = None  # whether it bears on access, where its risk does not say
    exposes: str | None = None

    def __post_init__(self) -> None:
        writes = [call for call in (self.remove, self.restore) if call]
        self.one_per_parent = not self.key
        self.read_only += f" {self.parent.field}"  # a write is given the parent in any case
        self.key_is_value = not callable(self.written) and self.written.keys() <= self.key.keys()
        grants = self.risk in (None, Risk.ACCESS) or self.public is not None
        self.bears_on_access = grants if self.is_access is None else self.is_access
        self.added_by = self.calls or f"{writes[-1].name}$"
        self.read_actions = self._actions(*self.reads, *self.saves)
        self.write_actions = self._actions(*writes, *self.then)
        self.read_actions += self._actions(*(call.first for call in writes if call.first))
        self.parent_attribute = self.parent.reference
        self.is_ever_restored = self.restore is not None
        self.is_ever_declared = self.undeclarable != ALWAYS
        self.can_import = self.imported_as is not None

    def _actions(self, *calls: Call | Read | FollowUp) -> tuple[str, ...]:
        names = (name for call in calls for name in (call.action or call.name).split())
        own = iam_prefix(self.service)
        return tuple(dict.fromkeys(name if ":" in name else f"{own}:{name}" for name in names))

    def parent_name(self, resource_id: str, arn: str | None) -> str | None:
        name: str | None = pick(self.parent.own, {"id": resource_id, "arn": arn})
        return name

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return self.children(parent, self.items(api, parent))

    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        """AWS's answer about each child, before `where` has chosen from it."""
        items: list[Values] = [{}]
        for step in self.reads:
            nothing: list[Values] = [{}] if step.is_optional else []
            items = [
                item | new
                for item in items
                for new in list(self._ask(api, step, parent, item)) or nothing
            ]
        return items

    def answers(self, api: ReadApi, parent: str) -> list[tuple[Child, Values]]:
        items = self.items(api, parent)
        return [(child, item) for item in items for child in self.children(parent, [item])]

    def further_reads(self, child: Child, answer: Values) -> Iterator[Callable[[ReadApi], Values]]:
        for step in self.saves:
            if step.when is None or pick(step.when, answer):
                yield partial(self._saved, step, child.parent, answer)

    def _saved(self, step: Read, parent: str, item: Values, api: ReadApi) -> Values:
        found: Values = {}
        for page in self._ask(api, step, parent, item):
            for name, value in page.items():
                found[name] = found.get(name, []) + value if isinstance(value, list) else value
        return found

    def in_full(self, child: Child, settings: Values) -> Child:
        if self.is_switched_off:
            return child
        given = {name: value for name, value in settings.items() if value not in (None, "", [], {})}
        return replace(child, value=given | child.value)

    def dependents_of(self, child: Child) -> list[tuple[ChildFamily, str]]:
        return [
            (family, fill_template(self.dependents_on, _about(child))) for family in self.dependents
        ]

    def children(self, parent: str, items: Iterable[Values]) -> list[Child]:
        kept = filter(None, (pick(self.where, item | {"parent": parent}) for item in items))
        values = (_without_blanks(item) for item in kept)
        attribute = self.mirrored_in or self.attribute or self.name
        return [self.child(parent, attribute, (self.tidied or dict)(value)) for value in values]

    def _ask(self, api: ReadApi, step: Read, parent: str, item: Values) -> Iterator[Values]:
        about = item | {"parent": parent, "account": api.account}
        arguments = self._given(step, item | {self.parent.field: parent}, about)
        for page in api.pages(self.service, xform_name(step.name), **arguments):
            answer = json.loads(json.dumps(page | {"ResponseMetadata": None}, default=str))
            for found in filter(None, as_list(pick(step.items, about | answer))):
                yield {name: value for name, value in found.items() if name != "account"}

    def _given(self, call: Call | Read, usual: Values, about: Values) -> Values:
        arguments = usual | (pick(call.given, about) or {})
        fitting: Values = fit_to_shape(input_shape(self.service, call.name), arguments)
        return fitting

    @property
    def worst_risk(self) -> Risk:
        return Risk.PUBLIC if self.public or self.risk is None else self.risk

    @property
    def access_name(self) -> str:
        return self.attribute or self.name

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        about = item | {"parent": parent}
        key = _key([pick(expression, about) for expression in self.key.values()]) or self.name
        risk = Risk.MINOR if pick(self.harmless, about) else self.risk
        if pick(self.public, about):
            risk = Risk.PUBLIC
        return Child(
            self.name, parent, key, attribute, item, fill_template(self.label, about), risk=risk
        )

    def is_default(self, item: Any) -> bool:
        return bool(pick(self.built_in, item))

    def may_be_automatic(self, child: Child) -> bool:
        return bool(pick(self.automatic, child.value))

    def claim(self, child: Child) -> tuple[str, str]:
        if self.id:
            return str(pick(self.id, _about(child))), EVERY_KEY
        return pick(self.declared_on, _about(child)) or child.parent, child.key

    def quotes(self, child: Child) -> list[Any]:
        expressions = [self.quoted] if self.quoted else self.key.values()
        return [pick(expression, _about(child)) for expression in expressions]

    def declarations(self) -> Mapping[str, Declaration]:
        others = {name: own or self._declared for name, own in self.also_declared_by.items()}
        return {self.resource_type: self._declared} | others

    def _declared(self, values: Values) -> Iterator[tuple[str, str]]:
        if self.id:
            yield pick(self.declared_id, values), EVERY_KEY
            return
        parts = [pick(self.declared_key.get(name, name), values) for name in self.key]
        # A declaration with a list where a child has one value declares one child for each.
        choices = [
            as_list(part) if name in self.declared_key and isinstance(part, list) else [part]
            for name, part in zip(self.key, parts, strict=True)
        ]
        for parent in filter(None, as_list(pick(self.parent.declared, values))):
            for chosen in product(*choices):
                is_any = not self.key or EVERY_KEY in chosen
                yield parent, EVERY_KEY if is_any else _key(list(chosen))

    def translations(self) -> Mapping[str, Translation]:
        own = {name: partial(self._translated, how) for name, how in self.cloudformation.items()}
        return own | {name: partial(_as_type, to) for name, to in self.cloudformation_as.items()}

    def _translated(self, how: str, given: Values) -> Iterator[tuple[str, Values]]:
        for values in filter(None, as_list(pick(how, given))):
            yield self.resource_type, given | values

    def removal(self, child: Child) -> ApiCall:
        assert self.remove, "`unremovable_reason` is asked first"
        return self._write(self.remove, child)

    def restoration(self, child: Child) -> ApiCall:
        assert self.restore, "`can_restore` is asked first"
        then = tuple(
            ApiCall(self.service, xform_name(step.name), arguments, from_made=step.from_made)
            for step in self.then
            for arguments in as_list(pick(step.each, _about(child)))
            if arguments
        )
        return replace(self._write(self.restore, child), then=then)

    def protects(self, child: Child) -> str | None:
        return pick(self.protection, child.value) or None

    def can_restore(self, child: Child) -> bool:
        return self.restore is not None and not pick(self.lossy, child.value)

    def _write(self, call: Call, child: Child) -> ApiCall:
        usual = child.value | {self.parent.field: child.parent}
        arguments = self._given(call, {} if call.is_bare else usual, _about(child))
        made = ApiCall(self.service, xform_name(call.name), arguments)
        if read := call.first:
            asked = self._given(read, usual, _about(child))
            return replace(
                made, first=(ApiCall(self.service, xform_name(read.name), asked), read.items)
            )
        return made

    def can_declare(self, child: Child) -> bool:
        return not pick(self.undeclarable, child.value)

    def import_id(self, child: Child) -> str:
        return fill_template(self.imported_as or "", _about(child))

    def arguments(self, child: Child, parent: Any) -> Values:
        about = _about(child)
        if callable(self.written):
            written = self.written(about)
        else:
            written = {name: pick(expression, about) for name, expression in self.written.items()}
        linked = {self.parent.argument: parent} if self.parent.argument else {}
        return to_terraform_blocks(
            linked | {name: v for name, v in written.items() if v is not None}
        )


def _as_type(resource_type: str, given: Values) -> list[tuple[str, Values]]:
    return [(resource_type, given)]


def _without_blanks(item: Values) -> Values:
    return {name: value for name, value in item.items() if name != "parent" and value is not None}


def _about(child: Child) -> Values:
    return {**child.value, "parent": child.parent, "key": child.key}


def _key(parts: list[Any]) -> str:
    return " ".join(filter(None, (",".join(sorted(_words(part))) for part in parts)))


def _words(part: Any) -> Iterator[str]:
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _words(inner)
    elif (
        "://" in str(part) and UNRESOLVED not in part
    ):  # keys are stored unmasked, and a URL may hold a token
        yield hashlib.sha256(part.encode()).hexdigest()[:16]
    elif part not in (None, ""):
        yield str(part)


def policy_family(
    name: str,
    service: str,
    resource_type: str,
    parent: Link,
    get_put_delete: str = "GetResourcePolicy PutResourcePolicy DeleteResourcePolicy",
    *,
    found_at: str = "Policy",
    put_as: str | None = None,
    argument: str = "policy",
    **settings: Any,
) -> ApiFamily:
    """`found_at` is where the first call gives the text, and `put_as` where the second takes it."""
    get, put, delete = get_put_delete.split()
    usual: dict[str, Any] = {
        "risk": None,
        "reads": (Read(get, f"{{policy: {found_at}}}"),),
        "where": "parse(policy) && @",
        "label": name.replace("_", " "),
        "attribute": "policy",
        "remove": Call(delete),
        "restore": Call(put, f"{{{put_as or found_at}: policy}}"),
        "written": {argument: "policy"},
        "imported_as": "{parent}",
    }
    return ApiFamily(
        name, service=service, resource_type=resource_type, parent=parent, **usual | settings
    )
