"""`trueup serve` and `trueup worker`."""

import os
import socket
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from trueup.cli import output
from trueup.model.errors import TrueupError
from trueup.project import Project, open_project
from trueup.service.logs import log_as_json
from trueup.store.service.jobs import Lane

_SCANS = (Lane.ROUTINE, Lane.URGENT, Lane.MAINTENANCE)
_LANES = {"all": tuple(Lane), "scans": _SCANS, "remedies": (Lane.REMEDIES,), "none": ()}
_MOST_CONNECTIONS = 500


def serve(
    path: Path = Path(),
    /,
    *,
    host: str = "127.0.0.1",
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8080,
    work: Literal["all", "scans", "remedies", "none"] = "all",
) -> None:
    """Run the scheduler, a worker, the API and the dashboard. It starts with a scan.

    Parameters
    ----------
    path
        The folder in which to look for root modules.
    host
        The address to listen on.
    port
        The port to listen on.
    work
        What its own worker takes.
    """
    _prepare()
    import uvicorn

    from trueup.service.process import serving
    from trueup.web.app import create_app, use_project

    with open_project(path) as project, _listener(host, port) as listener:
        _check_notices(project)
        app = create_app(project)

        def use(changed: Project) -> None:
            _check_notices(changed)
            use_project(app, changed)

        settings = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
        with (
            suppress(KeyboardInterrupt),
            serving(project, _LANES[work], schedules=True, on_change=use),
        ):
            _show_way_in(project, host, listener.getsockname()[1])
            uvicorn.Server(settings).run([listener])


def worker(path: Path = Path(), /, *, work: Literal["all", "scans", "remedies"] = "all") -> None:
    """Run one more worker on the store that TRUEUP_STORE names.

    Parameters
    ----------
    path
        The folder that `trueup serve` was given.
    work
        What it takes. Only a worker that takes remedies needs the write role.
    """
    _prepare()
    from trueup.service.process import serving

    with (
        open_project(path) as project,
        suppress(KeyboardInterrupt),
        serving(project, _LANES[work], schedules=False),
    ):
        threading.Event().wait()


def _prepare() -> None:
    if not (find_spec("dbos") and find_spec("uvicorn")):
        raise TrueupError("the service needs the `server` extra: pip install 'trueup[server]'")
    if os.environ.get("TRUEUP_STORE", "").startswith("s3://"):
        raise TrueupError("the service cannot keep its store in S3; give it PostgreSQL or SQLite")
    log_as_json()


def _check_notices(project: Project) -> None:
    from trueup.notify.channels import checked_url
    from trueup.notify.routing import check_channels

    check_channels(project.config)
    try:
        if url := project.config.service.heartbeat_url:
            checked_url(url)
    except TrueupError as error:
        raise TrueupError(f"`service.heartbeat_url`: {error}") from None


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise TrueupError(
            f"cannot listen on {host}, port {port}: {error}; choose another with --host or --port"
        ) from None


def _show_way_in(project: Project, host: str, port: int) -> None:
    from trueup.service.tokens import first_token

    address = f"[{host}]" if ":" in host else host
    output.emit(f"trueup is at {project.config.dashboard.url or f'http://{address}:{port}'}\n")
    if token := first_token(project.store):
        output.emit(f"Sign in with this admin token, which is shown only once:\n\n  {token}\n\n")
        output.emit("It works for an hour. For one that lasts, run: ")
        output.emit("trueup token create NAME --role admin\n")
    else:
        output.emit("For a token to sign in with, run: trueup token create NAME --role viewer\n")
