"""`open_pull_request` proposes a set of file edits, and leaves the user's tree as it is."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from trueup.integrations.forges import PullRequest, forge_for
from trueup.integrations.git.branch import GitRepository
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import outgoing
from trueup.model.text import printable
from trueup.project import Project
from trueup.remedy.code.patch import Patch
from trueup.store.mutex import exclusive
from trueup.store.triage import audit

_LONGEST_SUBJECT = 500


def open_pull_request(
    project: Project,
    edits: Mapping[Path, bytes],
    branch: str,
    title: str,
    body: str,
    who: str,
    finding_ids: Sequence[str] = (),
    base: str | None = None,
) -> PullRequest:
    """Propose the edits. Running it again gives the same one. `body` is shown as plain text."""
    if not edits:
        raise TrueupError("there is nothing to propose")
    Patch.against_disk(project.root, edits)  # which refuses an edit that adds a secret
    settings = project.config.forge
    folder = next(parent for parent in next(iter(edits)).parents if parent.is_dir())
    repository = GitRepository(folder, project.config)
    forge = forge_for(settings, repository.remote_url())

    def record(outcome: str, detail: str) -> None:
        entries = [
            audit.AuditEntry(who, "pull request", outcome, subject, detail, {"branch": branch})
            for subject in finding_ids or [branch]
        ]
        with project.store.write() as connection:
            audit.append(connection, *entries)

    with exclusive(project.store, f"branch {branch}") as free:
        if not free:
            raise TrueupError(f"another run is pushing {branch}; try again when it has ended")
        record("intent", title)
        try:
            base = base or settings.base or repository.default_branch()
            known = forge.find(branch)
            repository.publish(edits, base, branch, outgoing(printable(title), _LONGEST_SUBJECT))
            if known:
                opened = PullRequest(known, created=False)
            else:
                opened = forge.open(branch, base, title, body.splitlines())
        except TrueupError as error:
            record("failed", str(error))
            raise TrueupError(f"no pull request was opened: {error}") from None
        record("done", opened.url)
        return opened
