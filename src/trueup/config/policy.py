"""Settings that classify findings."""

from pydantic import Field

from trueup.config.base import AccountId, Many, Section, Text, Word
from trueup.model.finding import ActorKind, Category, Kind, RemedyMode, Severity


class Match(Section):
    """Every key that is given must match, by any one of its values. `*` is a wildcard."""

    resource_type: Many[str] = ()
    address: Many[str] = ()
    attribute: Many[str] = ()
    """A path such as `tags.Owner`. It also matches all that is below it."""
    kind: Many[Word[Kind]] = ()
    account: Many[AccountId] = ()
    region: Many[str] = ()
    workspace: Many[str] = ()
    environment: Many[str] = ()
    tags: dict[str, Many[Text]] = Field(default_factory=dict)
    category: Many[Word[Category]] = ()
    """As the built-in rules set it."""
    severity: Many[Word[Severity]] = ()
    """As the built-in rules set it."""
    world_open: bool | None = None
    """Whether the change opens the resource to any address or any principal."""
    actor: Many[Word[ActorKind]] = ()
    actor_name: Many[str] = ()
    """Such as `role/deploy-*`."""


class Rule(Section):
    name: str | None = None
    match: Match = Match()
    category: Word[Category] | None = None
    severity: Word[Severity] | None = None
    owner: str | None = None
    channel: str | None = None
    remedy: Word[RemedyMode] | None = None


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
