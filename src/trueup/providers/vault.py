"""Risk and secrets of Vault's resources."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.providers.traits import ProviderTraits, Setting, TypeTraits, Worse, WriteOnly

_SECRETS = "vault_kv_secret vault_kv_secret_v2 vault_generic_secret"

PROVIDER = ProviderTraits(
    "vault",
    types={
        f"{_SECRETS} vault_mount": TypeTraits(Category.ENCRYPTION, holds_data=True),
        "vault_*policy vault_*_auth_backend* vault_identity_*": TypeTraits(Category.IDENTITY),
    },
    settings=(
        Setting(Stake.PRIVILEGE, Worse.OTHER, "^policy", "vault_policy"),
        Setting(Stake.PRIVILEGE, Worse.MORE, "^policies ^token_policies ^member_*_ids"),
        Setting(Stake.PRIVILEGE, Worse.WIDER, "^bound_service_account_* ^bound_iam_principal_arns"),
        Setting(Stake.ANY_ADDRESS, Worse.ALLOWLIST, "^token_bound_cidrs ^secret_id_bound_cidrs"),
        Setting(Stake.AUTHENTICATION, Worse.OFF, "^bind_secret_id"),
        Setting(Stake.RECOVERY, Worse.ON, "^deletion_allowed"),
        Setting(Stake.ENCRYPTION, Worse.ON, "^exportable ^allow_plaintext_backup"),
    ),
    protections={Stake.LOGGING: "vault_audit"},
    secrets=(Attributes("^data ^data_json", _SECRETS),),
    write_only=(
        WriteOnly("vault_kv_secret_v2", "data_json", "metadata.version", Stake.ENCRYPTION),
    ),
)
