"""For `trueup doctor`: the owners whose findings no channel of their own would hear of."""

from trueup.config.service import Receives
from trueup.model.text import counted, join_truncated
from trueup.notify.routing import channels_of_owner, receiving
from trueup.project import Project
from trueup.store.drift import findings
from trueup.store.drift.search import owner_key
from trueup.terraform import discover
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.triage.owners import OwnerLookup

_MOST_NAMED = 50


def check_owners(project: Project) -> tuple[bool, str]:
    """Whether someone hears of every owner's findings, and a sentence on those with no channel."""
    config = project.config
    owners = _known_owners(project)
    by_rule = {owner_key(rule.owner) for rule in config.rules if rule.owner and rule.channel}
    uncovered = sorted(
        owner
        for owner in owners
        if not channels_of_owner(config, owner) and owner_key(owner) not in by_rule
    )
    if not uncovered:
        return True, f"{counted(len(owners), 'owner')} found, and none without a channel"
    said = f"no channel has {join_truncated(uncovered, _MOST_NAMED)} in its `owners`"
    if others := receiving(config, Receives.UNROUTED) | receiving(config, Receives.ALL):
        return True, f"{said}, so their findings go to {join_truncated(sorted(others))}"
    return False, f"{said}, so nobody is told. Add them, or give a channel `receives: unrouted`"


def _known_owners(project: Project) -> set[str]:
    """From config, from CODEOWNERS for the scanned code, and from the tags of stored findings."""
    owners = {rule.owner for rule in project.config.rules}
    code_owners = OwnerLookup(project.root, ())
    for workspace in discover(project, fetch=False).workspaces:
        if workspace.owner:
            owners.add(workspace.owner)
            continue
        for folder in local_modules(workspace.directory):
            owners.update(map(code_owners.of_file, code_files(folder)))
    with project.store.read() as connection:
        owners.update(finding.owner for finding in findings.unresolved(connection))
    return {owner for owner in owners if owner}
