"""`trueup token`."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli import output
from trueup.cli.client import local_user, project_at
from trueup.cli.decide.shared import Folder, say, table
from trueup.model.access import Role
from trueup.model.clock import now, timestamp
from trueup.model.errors import TrueupError
from trueup.project import Project, open_project
from trueup.service import requests
from trueup.store.service.tokens import every_token
from trueup.triage.inputs import parse_until

app = App(name="token", help="List the tokens that open the API and the dashboard.")


@app.default
def list_working(*, path: Folder = None) -> None:
    with _project(path) as project, project.store.read() as connection:
        working = [token for token in every_token(connection) if token.works(now())]
    rows = (
        (t.id, t.name, t.role, timestamp(t.expires_at) if t.expires_at else "never")
        for t in working
    )
    table(("id", "name", "role", "expires"), rows, "No token works; see `trueup token create`.")


@app.command
def create(
    name: str, /, *, role: Role = Role.VIEWER, until: str | None = None, path: Folder = None
) -> None:
    """Print a new token. Only its hash is kept, so it cannot be shown again.

    Parameters
    ----------
    name
        The person or system that its actions are recorded as.
    role
        Each role may do all that those before it may.
    until
        When it stops working: a duration such as 90d, or a date. By default, never.
    """
    ends = parse_until(until) if until else None
    with _project(path) as project:
        say(requests.issue_token(project, local_user(), name, role, ends))
    output.say(f"This {role} token for {name} is shown only once.")


@app.command
def revoke(
    token_id: Annotated[str, Parameter(help="Its id, as `trueup token` lists it.")],
    /,
    *,
    path: Folder = None,
) -> None:
    """Make a token, and any session that began with it, stop working at once."""
    with _project(path) as project:
        token = requests.revoke_token(project, local_user(), token_id)
    say(f"The {token.role} token of {token.name} is revoked.")


def _project(path: Path | None) -> AbstractContextManager[Project]:
    """A named folder need not have been scanned yet."""
    try:
        return open_project(path) if path else project_at(None)
    except TrueupError as error:
        raise TrueupError(f"{error}, or name the service's folder with --path") from None
