"""Risk, noise, secrets and guards of GitHub's resources."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard
from trueup.providers.traits import (
    Becomes,
    Caution,
    Climbs,
    Leaves,
    ProviderTraits,
    Setting,
    Spelling,
    TypeTraits,
    Worse,
)

_REPOSITORY = "github_repository"
_RULESETS = "github_*_ruleset"
_PROTECTIONS = f"github_branch_protection* {_RULESETS} github_repository_environment"
_PERMISSIONS = "none read pull triage write push maintain admin"

_SETTINGS = (
    Setting(Stake.ANY_PRINCIPAL, Becomes("public"), "^visibility", _REPOSITORY),
    Setting(Stake.ANY_PRINCIPAL, Worse.ON, "allows_public_repositories"),
    Setting(Stake.SAFEGUARD, Climbs("private internal public"), "^visibility", _REPOSITORY),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^private", _REPOSITORY),
    Setting(
        Stake.PRIVILEGE,
        Climbs("selected private all"),
        "^visibility",
        "github_*_secret github_actions_runner_group",
    ),
    Setting(Stake.PRIVILEGE, Climbs(_PERMISSIONS), "permission default_repository_permission"),
    Setting(Stake.PRIVILEGE, Climbs("member maintainer admin"), "role"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        "user.username members.username team.team_id admin_logins ^permissions "
        "selected_repository_ids selected_repositories",
    ),
    Setting(Stake.PRIVILEGE, Worse.OFF, "^read_only", "github_repository_deploy_key"),
    Setting(Stake.ISOLATION, Worse.OTHER, "configuration.url"),
    Setting(Stake.ENCRYPTION, Worse.ON, "configuration.insecure_ssl"),
    Setting(
        Stake.SAFEGUARD,
        Worse.OFF,
        "enforce_admins require_* required_linear_history required_signatures dismiss_stale_* "
        "required_pull_request_reviews required_status_checks *strict* lock_branch "
        "restrict_dismissals restrictions rules.pull_request rules.deletion rules.creation "
        "rules.update non_fast_forward required_review_thread_resolution reviewers "
        "deployment_branch_policy protected_branches",
        _PROTECTIONS,
    ),
    Setting(
        Stake.SAFEGUARD,
        Worse.ON,
        "allows_deletions allows_force_pushes can_admins_bypass bypass_actors "
        "members_can_create_public_* members_can_fork_private_repositories",
    ),
    Setting(Stake.SAFEGUARD, Worse.LOWER, "required_approving_review_count wait_timer"),
    Setting(
        Stake.SAFEGUARD,
        Worse.FEWER,
        "contexts checks required_check.context ref_name.include ^pattern",
        _PROTECTIONS,
    ),
    Setting(
        Stake.SAFEGUARD,
        Worse.MORE,
        "*_bypassers bypass_pull_request_allowances.* ref_name.exclude patterns_allowed",
    ),
    Setting(Stake.SAFEGUARD, Leaves("active"), "^enforcement", _RULESETS),
    Setting(Stake.SAFEGUARD, Climbs("local_only selected all"), "^allowed_actions"),
    Setting(
        Stake.SAFEGUARD,
        Worse.OFF,
        "vulnerability_alerts security_and_analysis.*.status *_enabled_for_new_repositories "
        "web_commit_signoff_required restricted_to_workflows",
    ),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^enabled", "github_*_dependabot_security_updates"),
)

PROVIDER = ProviderTraits(
    "github",
    types={
        "github_*membership github_team_members github_team_repository github_*_collaborator* "
        "github_*_deploy_key github_*_custom_role": TypeTraits(Category.IDENTITY),
        _REPOSITORY: TypeTraits(holds_data=True),
    },
    settings=_SETTINGS,
    protections={
        Stake.SAFEGUARD: f"{_PROTECTIONS} github_*_tag_protection github_*_deployment_*policy"
    },
    cosmetic=(Attributes("^topics ^homepage_url ^color ^label ^blog ^twitter_username"),),
    twins={
        "github_repository.private": "visibility",
    },
    spellings={Spelling.CASE: "username color"},
    secrets=(
        Attributes("configuration.url plaintext_value encrypted_value"),
        Attributes("^value", "github_actions_*variable"),
    ),
    cautions=(
        Caution(
            Guard.IRREVERSIBLE,
            "would change, which erases stars and watchers and detaches forks",
            "^visibility ^private",
            _REPOSITORY,
        ),
        Caution(
            Guard.IRREVERSIBLE,
            "would change, and an archived repository takes no writes",
            "^archived",
        ),
        Caution(
            Guard.EXCLUSIVE,
            "would lose someone, along with their private forks",
            "^user ^team ^members",
            "github_repository_collaborators github_team_members",
            only_removals=True,
        ),
    ),
)
