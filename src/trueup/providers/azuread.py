"""Risk, noise and guards of Microsoft Entra ID's resources."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard
from trueup.providers.traits import (
    Becomes,
    Caution,
    Climbs,
    Leaves,
    Mirror,
    ProviderTraits,
    Setting,
    Spelling,
    TypeTraits,
    Worse,
)

_CONDITIONAL_ACCESS = "azuread_conditional_access_policy"
_AUDIENCES = (
    "azureadmyorg azureadmultipleorgs personalmicrosoftaccount azureadandpersonalmicrosoftaccount"
)

_SETTINGS = (
    Setting(Stake.ANY_PRINCIPAL, Climbs(_AUDIENCES), "sign_in_audience"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        "^owners ^members resource_access.id ^role_ids ^scope_ids ^claim_values *redirect_uris "
        "known_client_applications dynamic_membership.rule",
    ),
    Setting(Stake.PRIVILEGE, Worse.OTHER, "^issuer ^subject", "azuread_*_identity_credential"),
    Setting(Stake.PRIVILEGE, Worse.ON, "assignable_to_role account_enabled"),
    Setting(Stake.PRIVILEGE, Worse.OFF, "app_role_assignment_required"),
    Setting(Stake.PRIVILEGE, Becomes("public"), "^visibility", "azuread_group*"),
    Setting(Stake.PRIVILEGE, Leaves("enabled"), "^state", _CONDITIONAL_ACCESS),
    Setting(Stake.PRIVILEGE, Worse.MORE, "excluded_*", _CONDITIONAL_ACCESS),
    Setting(Stake.PRIVILEGE, Worse.FEWER, "included_* built_in_controls", _CONDITIONAL_ACCESS),
    Setting(Stake.AUTHENTICATION, Becomes("or"), "grant_controls.operator", _CONDITIONAL_ACCESS),
    Setting(
        Stake.AUTHENTICATION,
        Worse.ON,
        "*token_issuance_enabled fallback_public_client_enabled disable_strong_password "
        "disable_password_expiration ip.trusted",
    ),
    Setting(Stake.AUTHENTICATION, Worse.OFF, "require_approval require_multifactor_authentication"),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "ip.ip_ranges"),
)

PROVIDER = ProviderTraits(
    "azuread",
    types={
        "azuread_*role* azuread_*_member azuread_*_password azuread_*_certificate azuread_*_owner "
        "azuread_*_credential azuread_*_grant azuread_*_policy": TypeTraits(Category.IDENTITY),
        "azuread_user azuread_application azuread_application_registration azuread_group "
        "azuread_service_principal": TypeTraits(holds_data=True),
    },
    settings=_SETTINGS,
    protections={Stake.PRIVILEGE: _CONDITIONAL_ACCESS},
    cosmetic=(
        Attributes("^notes ^marketing_url ^support_url ^logo_image ^theme"),
        Attributes(
            "^job_title ^department ^office_location ^business_phones ^mobile_phone ^city "
            "^country ^state ^postal_code ^street_address ^given_name ^surname ^company_name",
            "azuread_user",
        ),
    ),
    spellings={Spelling.CASE: "^owners ^members *object_id user_principal_name mail"},
    mirrors=(
        Mirror(
            "azuread_group",
            "members",
            "azuread_group_member",
            "group_object_id",
            "object_id",
            "member_object_id",
        ),
        Mirror(
            "azuread_administrative_unit",
            "members",
            "azuread_administrative_unit_member",
            "administrative_unit_object_id",
            "object_id",
            "member_object_id",
        ),
    ),
    secrets=(Attributes("password.value credential.value"),),
    cautions=(
        Caution(
            Guard.EXCLUSIVE,
            "would lose someone, who is then locked out",
            "^members ^owners conditions.users.excluded_*",
            only_removals=True,
        ),
    ),
)
