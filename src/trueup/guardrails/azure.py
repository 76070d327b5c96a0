"""`azure_guardrails` makes Azure's three nearest things to an SCP, of which it has no equal."""

from collections.abc import Sequence
from uuid import UUID

from trueup.config.governance import GuardrailSettings
from trueup.guardrails.documents import Document, Guardrails, compact, resource_block
from trueup.model.errors import TrueupError

_MOST_PRINCIPALS = 5
_NOTES = (
    "The policy's `denyAction` stops deletes only, and the pipeline's too: remove the marker "
    "first, or add a policy exemption. It does not stop the marker's removal, the deletion of a "
    "child resource, or that of the subscription.",
    "A deployment stack's deny settings stop writes and deletes, and exempt five principals at "
    "most; a group counts as one. They cover only what the stack itself deploys from Bicep or an "
    "ARM template, so not what Terraform made.",
    "A ReadOnly lock stops every write, the pipeline's too, and some reads such as listing "
    "storage keys. The pipeline must lift it for each apply.",
    "None of them covers the data plane. For what Terraform makes, the nearest to an SCP is to "
    "give people Reader and only the pipeline a role that writes.",
)


def azure_guardrails(settings: GuardrailSettings, principals: Sequence[str]) -> Guardrails:
    rule = {
        "if": {"field": f"tags['{settings.marker_key}']", "in": list(settings.marker_values)},
        "then": {
            "effect": "denyAction",
            "details": {"actionNames": ["delete"], "cascadeBehaviors": {"resourceGroup": "deny"}},
        },
    }
    name = "trueup-deny-delete"
    title = "Deny the deletion of managed resources"
    definition = {"displayName": title, "policyType": "Custom", "mode": "Indexed"}
    deny = {
        "mode": "denyWriteAndDelete",
        "applyToChildScopes": True,
        "excludedPrincipals": _object_ids(principals),
    }
    lock = {"level": "ReadOnly", "notes": "Managed by code. Change it through the pipeline."}
    documents = [
        Document(name, {"properties": definition | {"policyRule": rule}}),
        Document("trueup-stack-deny-settings", {"properties": {"denySettings": deny}}),
        Document("trueup-lock", {"properties": lock}),
    ]
    arguments = {
        "name": name,
        "display_name": title,
        "policy_type": "Custom",
        "mode": "Indexed",
        "policy_rule": compact(rule),
    }
    notes = list(_NOTES)
    if not principals:
        notes.insert(0, "The stack's settings exempt nobody. Give --principal for the pipeline.")
    return Guardrails(
        documents, resource_block("azurerm_policy_definition", name, arguments), notes
    )


def _object_ids(principals: Sequence[str]) -> list[str]:
    try:
        ids = list(dict.fromkeys(str(UUID(principal.strip())) for principal in principals))
    except ValueError:
        raise TrueupError("--principal takes an Entra object id, which is a UUID") from None
    if len(ids) > _MOST_PRINCIPALS:
        raise TrueupError(
            f"a deployment stack exempts {_MOST_PRINCIPALS} principals at most, and "
            f"{len(ids)} were given; put them in a group and give its id"
        )
    return ids
