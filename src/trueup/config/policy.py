"""Settings that grade and route findings, and that call attributes noise or secret."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from trueup.config.base import AccountId, Many, Section, Text, Word
from trueup.model.drift.finding import ActorKind, Category, Kind, RemedyMode, Severity
from trueup.model.patterns import Attributes

_PATH = re.compile(r'[^\s.\[\]"^]+(?:\.[^\s.\[\]"]+|\[\d+\]|\["[^"\\]+"\])*')


class Match(Section):
    """Every key that is given must match, by any one of its values. `*` is a wildcard."""

    resource_type: Many[str] = ()
    """Such as `aws_db_*`."""
    address: Many[str] = ()
    """As the engine writes it."""
    attribute: Many[str] = ()
    """A path such as `tags.Owner`. It also matches all that is below it."""
    kind: Many[Word[Kind]] = ()
    """The kind of drift."""
    account: Many[AccountId] = ()
    """An account's id."""
    region: Many[str] = ()
    """Such as eu-west-1."""
    workspace: Many[str] = ()
    """A target's name."""
    environment: Many[str] = ()
    """From the workspace's `environment`, or else from tags."""
    tags: dict[str, Many[Text]] = Field(default_factory=dict)
    """The resource's tags, each with the values that fit."""
    category: Many[Word[Category]] = ()
    """As the built-in rules set it."""
    severity: Many[Word[Severity]] = ()
    """As the built-in rules set it."""
    live: Many[Text] = ()
    """The value in the cloud, such as `public` or `false`. It says which way is worse."""
    image: Many[str] = ()
    """A repository, with no tag. It fits a deploy of images from it that changes nothing else."""
    world_open: bool | None = None
    """Whether the change opens the resource to any address or any principal."""
    actor: Many[Word[ActorKind]] = ()
    """The kind of identity that made the change."""
    actor_name: Many[str] = ()
    """Such as `role/deploy-*`."""


class Rule(Section):
    name: str | None = None
    """What `trueup show` calls the rule."""
    match: Match = Match()
    category: Word[Category] | None = None
    """The category that it gives."""
    severity: Word[Severity] | None = None
    """The severity that it gives."""
    owner: str | None = None
    """Who is to decide the finding."""
    channel: str | None = None
    """The name of the channel that is told."""
    remedy: Word[RemedyMode] | None = None
    """The approval tier of a revert."""


class Allowance(Section):
    match: Match
    reason: str = Field(min_length=1)
    """Why this drift is expected."""


class PolicySettings(Section):
    rules: Many[Rule] = ()
    """In order: the first matching rule that sets a field decides it."""
    allowlist: Many[Allowance] = ()
    """Drift that is `expected`: shown, but never paged or reverted."""
    default_allowlist: bool = True
    """Whether autoscaled counts and blue-green shifts are expected."""
    production: Many[str] = ("production", "prod", "prd")
    """The environments that count as production."""
    environment_tags: Many[str] = ("environment", "env", "stage")
    """Tags that name a resource's environment, in any letter case."""


def _path(text: str) -> str:
    if not _PATH.fullmatch(text):
        raise ValueError(f'{text!r} is not a path; write it like spec.replicas or tags["My key"]')
    return re.sub(r"\[\d+\]", "", text)


class AttributeRule(Section):
    resource_type: Many[str] = ("*",)
    """Such as `vault_*`. By default, every type."""
    attribute: Many[Annotated[str, AfterValidator(_path)]] = Field(min_length=1)
    """A path from the top of the resource, with all that is below it. `*` is a wildcard."""

    @property
    def attributes(self) -> Attributes:
        paths = " ".join(f"^{path}" for path in self.attribute)
        return Attributes(paths, " ".join(self.resource_type))


class NoiseRule(AttributeRule):
    reason: str = Field(min_length=1)
    """Why this is no drift. `scan --explain` shows it."""


class AttributeSettings(Section):
    noise: Many[NoiseRule] = ()
    """Attributes whose changes are no finding at all."""
    secrets: Many[AttributeRule] = ()
    """Attributes to mask, beyond those that trueup knows to be secret."""

    @property
    def secret_attributes(self) -> tuple[Attributes, ...]:
        return tuple(rule.attributes for rule in self.secrets)
