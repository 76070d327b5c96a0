"""Work out an edit of a workspace's code, and prove it with plans.

`TerraformSource` answers `prepare_edit` and `prepare_imports` with these. Nothing is written here.
"""

from collections.abc import Sequence

from trueup.diff.secrets import secret_values
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import Finding, Kind
from trueup.model.estate.workspace import Workspace
from trueup.model.secrets.known import KnownSecrets, is_distinctive
from trueup.project import Project
from trueup.sources.source import EditContext, ProvenEdit
from trueup.sources.workspaces.edits import adopt_import, adopt_value, proof
from trueup.sources.workspaces.edits.exempt_value import exemption
from trueup.sources.workspaces.edits.import_batch import ImportBatch, import_resource
from trueup.terraform.discovery.workspaces import find_workspaces
from trueup.terraform.plan.document import Plan


def proven_edit(context: EditContext) -> ProvenEdit:
    finding = context.finding
    lifted = finding.address if finding.kind is Kind.HIDDEN else None
    with proof.plan_before(context.workspace, find_workspaces(context.project), lifted) as before:
        if context.action is Action.EXEMPT:
            edits = exemption(before, finding, context.changes, context.remark or "")
        elif finding.kind is Kind.UNMANAGED:
            edits = import_resource(before, finding, context.remark)
        elif finding.child:
            edits = adopt_import.import_child(before, finding, finding.child, context.remark)
        else:
            edits = adopt_value.take_live_values(before, finding, context.changes, context.remark)
    return ProvenEdit(edits, context.workspace, secrets=_secrets_beside(before.plan, finding))


def proven_imports(
    project: Project, workspace: Workspace, findings: Sequence[Finding], remark: str | None
) -> ProvenEdit:
    with proof.plan_before(workspace, find_workspaces(project)) as before:
        batch = ImportBatch(before, remark)
        return ProvenEdit(batch.proven_edits(findings), workspace, left_out=batch.refused)


def _secrets_beside(plan: Plan, finding: Finding) -> KnownSecrets:
    """What an edited line may also hold: the plan's secrets, and the resource's other variables."""
    resource = plan.by_address.get(finding.address or "")
    placed = secret_values(resource.declared, resource.type) if resource else ()
    return KnownSecrets([*plan.secrets.in_names, *filter(is_distinctive, placed)])
