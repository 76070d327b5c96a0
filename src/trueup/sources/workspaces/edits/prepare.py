"""Work out an edit of a workspace's code, and prove it with plans.

`TerraformSource` answers `prepare_edit` and `prepare_imports` with these. Nothing is written here.
"""

from collections.abc import Sequence

from trueup.aws.children.reads import ChildReader
from trueup.aws.imports.parts import PartFinder
from trueup.diff.secrets import secret_values
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import Finding, Kind
from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.imports import Import
from trueup.model.secrets.known import KnownSecrets, is_distinctive
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.source import EditContext, ProvenEdit
from trueup.sources.workspaces.edits import adopt_import, adopt_value, proof
from trueup.sources.workspaces.edits.exempt_value import exemption
from trueup.sources.workspaces.edits.imports.batch import ImportBatch
from trueup.terraform.discovery.workspaces import find_workspaces
from trueup.terraform.plan.document import Plan


def proven_edit(context: EditContext) -> ProvenEdit:
    finding = context.finding
    lifted = finding.address if finding.kind is Kind.HIDDEN else None
    with proof.plan_before(context.workspace, find_workspaces(context.project), lifted) as before:
        if context.action is Action.EXEMPT:
            edits = exemption(before, finding, context.changes, context.remark or "")
        elif finding.child:
            finder = PartFinder(ChildReader(cloud_for(context.project)))
            edits = adopt_import.import_child(
                before, finding, finding.child, context.remark, finder
            )
        else:
            edits = adopt_value.take_live_values(before, finding, context.changes, context.remark)
        edits = before.formatted(edits)
    return ProvenEdit(edits, context.workspace, secrets=_secrets_beside(before.plan, finding))


def proven_imports(
    project: Project, workspace: Workspace, imports: Sequence[Import], remark: str | None
) -> ProvenEdit:
    with proof.plan_before(workspace, find_workspaces(project)) as before:
        batch = ImportBatch(before, remark)
        edits = before.formatted(batch.proven_edits(imports))
    return ProvenEdit(edits, workspace, caveat="\n".join(batch.preview), left_out=batch.left_out)


def _secrets_beside(plan: Plan, finding: Finding) -> KnownSecrets:
    """What an edited line may also hold: the plan's secrets, and the resource's other variables."""
    resource = plan.by_address.get(finding.address or "")
    placed = secret_values(resource.declared, resource.type) if resource else ()
    return KnownSecrets([*plan.secrets.in_names, *filter(is_distinctive, placed)])
