"""Commands that look into the worker's ledger, or change it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trueup.cli.client import local_user, person
from trueup.cli.decide.shared import duration
from trueup.cli.tags.common import LedgerFolder, ledger_at
from trueup.model.clock import format_duration, now
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import plain_arn
from trueup.model.text import counted, printable
from trueup.report.table import aligned
from trueup.store.triage.locks import Scope
from trueup.tags.check import release_quarantine
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.manifests import import_manifest, read_manifests
from trueup.tags.report.rows import WIDEST_COLUMN
from trueup.triage.deployment_locks import checked_lock
from trueup.triage.inputs import checked_name


def import_(file: Path, *, source: str = "", path: LedgerFolder = None) -> None:
    """Give the worker a manifest from `trueup tags manifest`.

    Parameters
    ----------
    file
        The manifest.
    source
        A name for the repository that it is from, if several have workspaces of one name.
    """
    manifests = read_manifests(file)
    with ledger_at(path, person()) as (_, ledger):
        for manifest in manifests:
            taken = import_manifest(ledger, manifest, source)
            size = counted(len(manifest.resources), "resource")
            print(printable(f"{manifest.target}: {size if taken else 'kept the later one'}"))


def quarantine(*, path: LedgerFolder = None) -> None:
    """List the resources that are held for a person."""
    with ledger_at(path, person()) as (_, ledger):
        holds = sorted(ledger.holds(), key=lambda hold: hold.since)
    lines = [
        (format_duration(now() - hold.since), hold.resource.arn, hold.reason) for hold in holds
    ]
    print(aligned(lines, WIDEST_COLUMN) or "Nothing is in quarantine.")


def release(arn: str, *, reason: str, path: LedgerFolder = None) -> None:
    """Let a resource out of quarantine.

    Parameters
    ----------
    arn
        The resource.
    reason
        Why, for the audit trail.
    """
    arn = plain_arn(checked_name(arn, "the ARN"))
    with ledger_at(path, person()) as (_, ledger):
        if not release_quarantine(ledger, local_user(), arn, reason):
            raise TrueupError(f"{arn} is not in quarantine; `trueup tags quarantine` lists what is")
    print(f"Released {arn}.")


def lock(
    *,
    workspace: str | None = None,
    account: str | None = None,
    resource: str | None = None,
    ttl: str = "45m",
    reason: str = "",
    path: LedgerFolder = None,
) -> None:
    """Take a deployment lock in the DynamoDB table, and print its id.

    Parameters
    ----------
    workspace
        The workspace to lock.
    account
        The account to lock.
    resource
        The resource to lock, by ARN, id or address.
    ttl
        When it lapses, such as 45m or 2h.
    reason
        Why, for the audit trail.
    """
    scopes = {Scope.WORKSPACE: workspace, Scope.ACCOUNT: account, Scope.RESOURCE: resource}
    given = [(scope, name) for scope, name in scopes.items() if name]
    if len(given) != 1:
        raise TrueupError("give one of --workspace, --account and --resource")
    with _table(path, "trueup lock") as ledger:
        taken = checked_lock(*given[0], ledger.who, reason, duration(ttl))
        ledger.lock(taken)
    print(taken.id)


def unlock(id: str, *, path: LedgerFolder = None) -> None:
    """Release a deployment lock in the DynamoDB table.

    Parameters
    ----------
    id
        What `trueup tags lock` printed.
    """
    with _table(path, "trueup lock") as ledger:
        print("Released." if ledger.unlock(checked_name(id, "the id")) else "It had already gone.")


def audit(*, path: LedgerFolder = None) -> None:
    """Print the audit records in the DynamoDB table, a line of JSON each, oldest first."""
    with _table(path, "trueup audit") as ledger:
        for line in ledger.table_trail():
            print(line)


@contextmanager
def _table(path: Path | None, instead: str) -> Iterator[Ledger]:
    with ledger_at(path, person()) as (config, ledger):
        if not config.tags.table:
            raise TrueupError(f"trueup.yaml names no `tags.table`; for the store, use `{instead}`")
        yield ledger
