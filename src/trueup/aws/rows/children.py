"""A kind of child: a rule, route, policy or member that hangs on a parent resource.

`ChildFamily` is the interface that scans, reverts and adoption use. To add a family, declare an
`ApiFamily`; CONTRIBUTING.md has the steps.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition
from trueup.diff.normalise import as_list, without_empty
from trueup.model.drift.finding import Child, Risk

T = TypeVar("T")
Values = dict[str, Any]
UNRESOLVED = "(unresolved)"  # stands for a value that only CloudFormation can work out
EVERY_KEY = "*"  # an exclusive resource answers for all of a parent's children in its family
OUT_OF_SIGHT = "(out of sight)"  # beside EVERY_KEY: the children are declared in an unread document
NOT_GIVEN_OUT = "AWS does not give out all that `undo` would need"

# From a Terraform resource's attributes, the parent and key of each child that it declares.
Declaration = Callable[[Values], Iterable[tuple[str, str]]]
# From a CloudFormation resource's properties, in snake case and with its `id`, the type and
# attributes of each Terraform resource that would declare the same children.
Translation = Callable[[Values], Iterable[tuple[str, Values]]]


@dataclass(frozen=True, slots=True)
class ApiCall:
    service: str
    operation: str
    arguments: Values
    # Made just before: a read, and the expression that takes more arguments from its answer.
    first: "tuple[ApiCall, str] | None" = None
    then: "tuple[ApiCall, ...]" = ()  # made afterwards
    from_made: str | None = None  # in one of those: more arguments, from the first call's answer


class ReadApi(Protocol):
    """Read-only calls in a parent's account and region. What is not there has no pages."""

    @property
    def account(self) -> str: ...

    def pages(self, service: str, operation: str, **arguments: Any) -> Iterator[Values]: ...

    def once_for_region(self, read: "Callable[[ReadApi], T]") -> T:
        """Share one bulk read among all the parents in a scan."""

    def once_for_account(self, read: "Callable[[ReadApi], T]") -> T:
        """Share one read of a global service among all the parents in a scan."""


class ChildFamily(ABC):
    """All that trueup knows of one kind of child. Its name and its children's keys are stored.

    Most families are an `ApiFamily`, which is declared as data.
    """

    name: str
    resource_type: str  # the Terraform resource that `adopt` writes for one child
    added_by: str  # a regular expression for the CloudTrail calls that add one
    write_actions: tuple[str, ...]  # the IAM actions of `removal` and `restoration`

    shown_in: tuple[str, ...] = ()  # attributes that show the children, so a plan needs no read
    # The parent's attribute that declares the same children inline, and else just mirrors them.
    mirrored_in: str | None = None
    waived_by: tuple[str, ...] = ()  # attributes whose `ignore_changes` leaves these to others
    # The child is a version of the parent's value, which a plan compares unless this is true.
    version_unless: str | None = None
    unremovable_reason: str | None = None  # why no call can remove one
    parent_attribute = "id"  # by which adopted code refers to the parent
    additions: tuple[Addition, ...] = ()  # those that AWS, a provider or a controller adds
    risk: Risk | None = None  # None where the child's value says it, as a rule's or a policy's does
    is_ever_restored = True
    is_switched_off = False  # `removal` leaves the child in place, so nothing of it is lost
    lossy_reason = NOT_GIVEN_OUT  # where `can_restore` is false
    # Fields of AWS's answer, with spaces between them and dots in a path: those that AWS works out
    # itself, and those in which a child that is made again gets a new id.
    read_only = ""
    new_ids = ""
    is_ever_declared = True
    set_only_once: tuple[str, ...] = ()  # arguments that no import reads, and that would replace it
    can_import = True  # if not, making the child a second time changes nothing
    read_actions: tuple[str, ...] = ()
    absent_codes: tuple[str, ...] = ()  # error codes that mean "it has none", besides "not found"
    one_per_parent = False
    key_is_value = False  # the key says all that a child grants
    bears_on_access = True  # so it is read on a parent that no code manages, too
    exposes: str | None = None  # there, why any child of this kind makes the parent exposed
    in_bulk_read = False  # a quick scan's digest of the parent covers these children
    call_names_parent = True  # a call that adds one names the parent
    reset: str | None = None  # what `removal` does, where the parent cannot go without one
    # Where losing a child is drift: the stored name for the parents that were seen with one.
    loss_state_key: str | None = None
    # Tells the elements of a `shown_in` attribute apart, so that an edit is one difference.
    element_key: Callable[[Any], Any] | None = None

    @property
    def worst_risk(self) -> Risk:
        return self.risk or Risk.PUBLIC  # a rule or a policy may let anyone in

    @property
    def access_name(self) -> str:
        """What the finding of an unmanaged parent calls these children."""
        return self.name

    @abstractmethod
    def child(self, parent: str, attribute: str, item: Any) -> Child:
        """Give one live item its key and label."""

    @abstractmethod
    def read(self, api: ReadApi, parent: str) -> list[Child]: ...

    @abstractmethod
    def declarations(self) -> Mapping[str, Declaration]:
        """The Terraform types that declare such children, apart from the parent itself."""

    @abstractmethod
    def removal(self, child: Child) -> ApiCall: ...

    @abstractmethod
    def restoration(self, child: Child) -> ApiCall: ...

    @abstractmethod
    def import_id(self, child: Child) -> str: ...

    @abstractmethod
    def arguments(self, child: Child, parent: Any) -> Values:
        """The arguments of `resource_type`. `parent` is the parent's id, or a reference to it."""

    def translations(self) -> Mapping[str, Translation]:
        """The CloudFormation types that declare such children, the parent's own included."""
        return {}

    def parent_name(self, resource_id: str, arn: str | None) -> str | None:
        """What `read` and the declarations call a parent. None for one that can have no child."""
        return resource_id

    def claim(self, child: Child) -> tuple[str, str]:
        """The parent and key that a declaration of this child gives."""
        return child.parent, child.key

    def is_set_inline(self, attributes: Values) -> bool:
        """Whether a parent with these attributes has children in `mirrored_in`."""
        if self.mirrored_in is None:
            return False
        names = (self.mirrored_in, f"{self.mirrored_in}s")  # Pulumi puts a list in the plural
        return any(without_empty(attributes.get(name)) for name in names)

    def may_be_automatic(self, child: Child) -> bool:
        """Whether a controller may have added it. It is reported only if code declares others."""
        return False

    def quotes(self, child: Child) -> list[Any] | None:
        """The values that a call to add the child repeats. None for a rule's or a policy's own."""
        return None

    def protects(self, child: Child) -> str | None:
        """What the child does for the parent's safety, where no policy text in it shows that."""
        return None

    def policies_of(self, api: ReadApi, child: Child) -> list[Any]:
        """The documents that a child applies by naming them, which may deny as well as allow."""
        return []

    def can_restore(self, child: Child) -> bool:
        return True

    def can_declare(self, child: Child) -> bool:
        return True

    def answers(self, api: ReadApi, parent: str) -> list[tuple[Child, Values]]:
        """Each child with AWS's answer about it, where that says more than the child's value."""
        return [(child, {}) for child in self.read(api, parent)]

    def further_reads(self, child: Child, answer: Values) -> Iterable[Callable[[ReadApi], Values]]:
        """Reads that add to its answer before a removal, such as of its tags. A scan skips them."""
        return ()

    def in_full(self, child: Child, settings: Values) -> Child:
        """Add to its value what `restoration` needs of its answer, less the read-only fields."""
        return child

    def dependents_of(self, child: Child) -> Iterable[tuple["ChildFamily", str]]:
        """The kinds of child that AWS deletes along with this one, and their parent's name."""
        return ()

    def split(self, parent: str, shown: Any) -> Any:
        """Rewrite a `shown_in` attribute so that each element is one child."""
        return shown

    def is_default(self, item: Any) -> bool:
        """Whether AWS gives this to every new parent, so that it is no finding."""
        return False

    def lost(self, parent: str) -> list[Child]:
        """What to report for a parent in `loss_state_key` that now has no child."""
        return []


class ResourcePolicy(ChildFamily):
    """The one policy document that a bucket, a queue or the like can carry."""

    parent_argument: str  # of `resource_type`
    one_per_parent = True

    @property
    def access_name(self) -> str:
        return "policy"

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        return Child(self.name, parent, "policy", attribute, item, self.name.replace("_", " "))

    def holding(self, parent: str, policy: str | None) -> list[Child]:
        return [self.child(parent, "policy", policy)] if policy else []

    def declarations(self) -> Mapping[str, Declaration]:
        return {self.resource_type: declared_by_attributes(self.parent_argument)}

    def import_id(self, child: Child) -> str:
        return child.parent

    def arguments(self, child: Child, parent: Any) -> Values:
        return {self.parent_argument: parent, "policy": policy_text(child.value)}

    def on_each(self, parents: str) -> Translation:
        """Translate a CloudFormation policy whose property `parents` says what it is set on."""
        return lambda given: [
            (self.resource_type, {self.parent_argument: parent})
            for parent in split_list_parameter(given[parents])
        ]


def declared_by_attributes(parents: str, keys: str | None = None) -> Declaration:
    """Declare children by the attributes that name them. With no `keys`, all of a parent's."""

    def declared(values: Values) -> Iterator[tuple[str, str]]:
        named = as_list(values.get(keys)) if keys else [EVERY_KEY]
        for parent in as_list(values.get(parents)):
            for key in named:
                yield parent, key

    return declared


def declared_by_expressions(parents: str, keys: str | None = None) -> Declaration:
    """As `declared_by_attributes`, with expressions in place of the attributes' names."""
    by_name = declared_by_attributes("parents", keys and "keys")
    return lambda values: by_name({"parents": pick(parents, values), "keys": pick(keys, values)})


def split_list_parameter(value: Any) -> list[str]:
    """Read a CloudFormation list. One from a parameter comes as a text with commas."""
    return value.split(",") if isinstance(value, str) else list(value or ())


def first(api: ReadApi, service: str, operation: str, **arguments: Any) -> Values:
    """The answer of a call that has one page. Empty if what it asks about is not there."""
    return next(api.pages(service, operation, **arguments), {})


def policy_text(policy: Any) -> str:
    return policy if isinstance(policy, str) else json.dumps(policy)


def api_name(attribute: str) -> str:
    """Spell a Terraform attribute as AWS does: `gateway_id` is `GatewayId`."""
    return attribute.title().replace("_", "")
