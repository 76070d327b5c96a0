"""`default_grade` grades a change by the way in which it goes, or else by its name."""

from dataclasses import replace

from trueup.model.drift.assessment import ACCESS_STAKES, WORLD_STAKES, Stake
from trueup.model.drift.change_kinds import deployment_of, is_a_deploy, is_new_revision
from trueup.model.drift.finding import (
    SECURITY_CATEGORIES,
    Category,
    Change,
    Finding,
    Kind,
    Severity,
)
from trueup.model.patterns import fits_type
from trueup.policy import builtin
from trueup.policy.assess import FREE_FORM
from trueup.policy.builtin import Grade
from trueup.policy.exposure import adds_only_denials, opens_to_world
from trueup.providers import has_table, is_aws, provider_of

_WHEN_WORSE = {
    Stake.ANY_ADDRESS: Grade(Category.NETWORK, Severity.CRITICAL, "world-open"),
    Stake.ANY_PRINCIPAL: Grade(Category.IDENTITY, Severity.CRITICAL, "world-open"),
    Stake.PUBLIC_BLOCK: Grade(Category.NETWORK, Severity.CRITICAL, "network-exposure"),
    Stake.PRIVILEGE: Grade(Category.IDENTITY, Severity.CRITICAL, "identity"),
    Stake.PERMISSION: Grade(Category.IDENTITY, Severity.HIGH, "more-permissions"),
    Stake.CODE: Grade(Category.OTHER, Severity.HIGH, "runs-other-code"),
    Stake.AUTHENTICATION: Grade(Category.IDENTITY, Severity.HIGH, "weaker-sign-in"),
    Stake.ISOLATION: Grade(Category.NETWORK, Severity.HIGH, "network"),
    Stake.ENCRYPTION: Grade(Category.ENCRYPTION, Severity.HIGH, "weaker-encryption"),
    Stake.LOGGING: Grade(Category.ENCRYPTION, Severity.HIGH, "less-logging"),
    Stake.RECOVERY: Grade(Category.OTHER, Severity.HIGH, "harder-to-recover"),
    Stake.EXPIRY: Grade(Category.OTHER, Severity.HIGH, "deletes-data"),
    Stake.SAFEGUARD: Grade(Category.OTHER, Severity.HIGH, "safeguard-removed"),
    Stake.POWER: Grade(Category.CAPACITY, Severity.MEDIUM, "stopped"),
}
_COSMETIC = Grade(Category.COSMETIC, Severity.LOW, "cosmetic")
_DEPLOY = Grade(Category.OTHER, Severity.MEDIUM, "deploy")
_FOREIGN_CODE = Grade(Category.IDENTITY, Severity.HIGH, "foreign-image")
_GUESS = " (a guess)"


def default_grade(finding: Finding, change: Change | None, production: bool) -> Grade:
    found = _of_a_change(finding, change, production) if change else _of_all(finding, production)
    is_guessed = change and change.assessment and change.assessment.is_guess
    if found.severity is not Severity.LOW and (is_guessed or not has_table(finding.resource_type)):
        return replace(found, rule=found.rule.removesuffix(_GUESS) + _GUESS)
    return found


def of_unmanaged(finding: Finding) -> Grade:
    """The inventory has ranked it by exposure. What exposes it also gives its category."""
    category = finding.category
    if category not in SECURITY_CATEGORIES and finding.severity.rank >= Severity.HIGH.rank:
        paths = (
            c.path for c in finding.changes if c.attribute != "access"
        )  # those only hold hashes
        found = {builtin.category_of(finding.resource_type, path) for path in paths}
        exposed_by = [one for one in (Category.IDENTITY, Category.NETWORK) if one in found]
        category = next(iter(exposed_by), Category.NETWORK if found else category)
    return Grade(category, finding.severity, "unmanaged")


def may_be_absorbed_exposure(finding: Finding, change: Change | None) -> bool:
    """Whether what looks like new code may be an outside change that left the cloud more open."""
    if change is None:  # a whole resource is missing, and its source has said
        return finding.may_be_drift
    if finding.kind is not Kind.UNAPPLIED or not change.may_be_absorbed:
        return False
    found = change.assessment
    if found is None:
        return opens_to_world(finding, change)
    if not found.is_worse or (found.revert_stake and found.revert_stake.rank <= found.stake.rank):
        return False
    if found.stake is Stake.LOGGING:  # logs that are kept for less long expose nothing
        return type(change.live) is not int
    return found.stake in (*ACCESS_STAKES, Stake.ENCRYPTION)


def _of_all(finding: Finding, production: bool) -> Grade:
    if finding.kind is Kind.DELETED or finding.may_be_drift:
        for stake, types in provider_of(finding.resource_type).protections.items():
            if fits_type(types, finding.resource_type):
                return _WHEN_WORSE[stake]
    return builtin.grade(finding, None, production)


def _of_a_change(finding: Finding, change: Change, production: bool) -> Grade:
    kind = finding.resource_type
    by_name = builtin.grade(finding, change if is_aws(kind) else _without_key(change), production)
    if adds_only_denials(change):
        return _no_worse(finding, Grade(by_name.category, Severity.MEDIUM, "safer"))
    if finding.child and finding.child.risk:  # its family has said what it does
        return by_name
    if by_table := _by_assessment(finding, change, by_name):
        return by_table
    if is_a_deploy(change):
        return _no_worse(finding, _of_a_deploy(finding, change))
    if builtin.is_cosmetic(kind, change):
        return _COSMETIC
    if is_aws(kind):
        return by_name
    if opens_to_world(finding, change):
        return replace(_WHEN_WORSE[Stake.ANY_ADDRESS], rule="world-open" + _GUESS)
    return by_name


def _of_a_deploy(finding: Finding, change: Change) -> Grade:
    """A new tag is everyday work. Code from somewhere else runs with the resource's rights."""
    deployment = deployment_of(change)
    if deployment is None:
        return _DEPLOY if is_new_revision(change) else _FOREIGN_CODE
    own_registry = f"{finding.account}.dkr.ecr."
    # Code that ignores the image often names a public placeholder, for the pipeline to replace.
    has_a_placeholder = change.ignored and not any(".dkr.ecr." in one for one in deployment.former)
    foreign = deployment.foreign_images
    if foreign and not (has_a_placeholder and all(one.startswith(own_registry) for one in foreign)):
        return _FOREIGN_CODE
    return _DEPLOY


def _without_key(change: Change) -> Change:
    """The keys of a ConfigMap or of an app's settings are its own words, and not the provider's."""
    is_keyed = change.attribute in FREE_FORM
    return replace(change, path=change.attribute) if is_keyed else change


def _by_assessment(finding: Finding, change: Change, by_name: Grade) -> Grade | None:
    assessment = change.assessment
    if assessment is None:
        return None
    if opens_to_world(finding, change) and assessment.stake not in WORLD_STAKES:
        return None
    when_worse = _WHEN_WORSE[assessment.stake]
    if assessment.is_worse:
        return when_worse
    if assessment.is_worse is None and builtin.is_cosmetic(finding.resource_type, change):
        return _COSMETIC
    if assessment.is_worse is None or _may_cut_traffic(finding, change):
        return _no_worse(finding, Grade(when_worse.category, Severity.HIGH, when_worse.category))
    is_a_new_block = change.element and isinstance(change.live, dict)
    if is_a_new_block and by_name.category is Category.IDENTITY and "Effect" not in change.live:
        return None  # it may grant more than it guards
    return _no_worse(finding, Grade(when_worse.category, Severity.MEDIUM, "safer"))


def _may_cut_traffic(finding: Finding, change: Change) -> bool:
    """Whether a whole rule has gone, which is safer and may still be an outage."""
    is_a_rule = is_aws(finding.resource_type) and change.path in ("ingress", "egress")
    return is_a_rule and change.live is None


def _no_worse(finding: Finding, grade: Grade) -> Grade:
    """New code is low unless the cloud is the more exposed side."""
    is_new_code = finding.kind is Kind.UNAPPLIED
    return Grade(grade.category, Severity.LOW, "unapplied") if is_new_code else grade
