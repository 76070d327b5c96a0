"""The shape of what trueup knows about one provider's resource types.

Types and attributes are patterns, parted by spaces: see `model/patterns.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard


@dataclass(frozen=True, slots=True)
class TypeTraits:
    """What is special about a type. Attributes are named `block.name` where they are nested."""

    category: Category = Category.OTHER  # for attributes whose name says nothing of their risk
    categories: Mapping[str, Category] = field(default_factory=dict)  # by attribute
    holds_data: bool = False
    volatile: tuple[str, ...] = ()  # attributes that move alone
    secrets: tuple[str, ...] = ()  # attributes that hold secrets but carry no sensitive mark
    all_when_empty: str = ""  # lists that then mean everything, as its empty selectors do
    # Attributes that move alone while another, which is named beside each, is on.
    volatile_while: Mapping[str, str] = field(default_factory=dict)
    # By attribute, what a child stands in place of, where that is more than nothing.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # By attribute, the ids of the elements that the platform adds to it.
    added_by_platform: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class WriteOnly:
    """An attribute that the provider writes, and never reads back."""

    types: str
    attribute: str
    sign: str = ""  # the path of a version or a token that moves when it is written
    stake: Stake = Stake.SAFEGUARD


class Worse(Enum):
    """The way in which a setting gets worse."""

    ON = auto()  # it is true, enabled or there
    OFF = auto()  # it is false, disabled or gone
    LOWER = auto()  # a number or a version falls
    SHORTER = auto()  # the same, where nothing or 0 means for ever
    MORE = auto()  # it gains a value
    FEWER = auto()  # it loses a value
    OTHER = auto()  # it changes at all
    WIDER = auto()  # it gains a value, or lists none and so means all, as ports do
    SOURCES = auto()  # it admits more addresses
    ALLOWLIST = auto()  # the same, where an empty list admits all


@dataclass(frozen=True, slots=True)
class Becomes:
    """A setting is worse with one of these values. They are patterns, in lower case."""

    values: str


@dataclass(frozen=True, slots=True)
class Leaves:
    """A setting is worse without one of these values."""

    values: str


@dataclass(frozen=True, slots=True)
class Climbs:
    """A setting is the worse, the later its value comes in this list."""

    values: str


WorseWhen = Worse | Becomes | Leaves | Climbs


@dataclass(frozen=True, slots=True)
class Setting:
    """Attributes that put something at stake, and the way in which they do."""

    stake: Stake
    worse: WorseWhen
    attributes: str
    types: str = "*"
    # It does not count where a field beside or above it has such a value, as in a rule that denies.
    unless: Mapping[str, str] = field(default_factory=dict)
    # It counts only where one of these fields, beside or above it, admits any address.
    open_by: str = ""
    only: Mapping[str, str] = field(default_factory=dict)  # the reverse of `unless`


class Spelling(Enum):
    """A way in which a platform gives a value back differently."""

    CASE = auto()
    AWS_ACCOUNT = auto()  # an account's id, or the ARN of its root
    AZURE_ID = auto()  # in any letter case
    AZURE_LOCATION = auto()  # `West Europe` or `westeurope`
    GOOGLE_LINK = auto()  # with or without the API's address before `projects/`
    QUANTITY = auto()  # `1000m` or `1`; `1024Mi` or `1Gi`


@dataclass(frozen=True, slots=True)
class Mirror:
    """An attribute of a parent that also shows what standalone resources declare."""

    parent: str
    attribute: str
    child: str
    link: str  # the child's field that names the parent; its `id` starts with the parent's
    linked_to: str = "id"  # the parent's field that it gives
    # The child's field that tells it from its siblings, which an element has too, or is.
    # With none, the child stands for the whole attribute.
    key: str = ""
    finds_attached: bool = False
    made_by_platform: str = ""  # the keys, in lower case, of children that no code could declare


@dataclass(frozen=True, slots=True)
class Caution:
    """A revert of these attributes needs the guard to be overridden."""

    guard: Guard
    harm: str  # follows the attribute's name
    attributes: str
    types: str = "*"
    only_removals: bool = False  # it applies only where the revert takes an element away


@dataclass(frozen=True, slots=True)
class ExpectedChange:
    """An entry of the default allowlist. Both types and attributes are patterns."""

    types: tuple[str, ...]
    attributes: tuple[str, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class ProviderTraits:
    prefix: str  # what its types' names have before the first underscore
    types: Mapping[str, TypeTraits] = field(default_factory=dict)  # the first that fits counts
    expected: tuple[ExpectedChange, ...] = ()
    settings: tuple[Setting, ...] = ()
    protections: Mapping[Stake, str] = field(default_factory=dict)  # types that only protect
    cosmetic: tuple[Attributes, ...] = ()
    platform_set: tuple[Attributes, ...] = ()  # no drift, unless the code gives them a value
    spellings: Mapping[Spelling, str] = field(default_factory=dict)  # their attributes
    mirrors: tuple[Mirror, ...] = ()
    # Old names that the provider keeps in step with a newer attribute, by `type.attribute`.
    twins: Mapping[str, str] = field(default_factory=dict)
    change_indicators: tuple[Attributes, ...] = ()  # read-only, but the only sign of a change
    write_only: tuple[WriteOnly, ...] = ()
    # Attributes that a major release added to most types. They show a saved plan to be an upgrade.
    upgrade_markers: tuple[str, ...] = ()
    secrets: tuple[Attributes, ...] = ()
    not_secrets: tuple[Attributes, ...] = ()  # named like a secret, but only settings
    cautions: tuple[Caution, ...] = ()
