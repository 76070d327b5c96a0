"""`create_app` builds the HTTP application: the API, the dashboard, metrics and `/healthz`."""

import logging
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from trueup.model.errors import RefusedError, TrueupError
from trueup.model.text import printable, truncate
from trueup.project import Project
from trueup.store.database import StoreError
from trueup.store.drift import statistics
from trueup.web import api, metrics, pages
from trueup.web.auth import Caller, Here
from trueup.web.limits import Limits

_log = logging.getLogger(__name__)


def create_app(project: Project) -> FastAPI:
    app = FastAPI(title="trueup", version=version("trueup"), openapi_url=None)
    app.state.project = project
    app.state.session_principal = lambda request: None
    app.add_exception_handler(TrueupError, _explained)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_api_route("/healthz", healthz, methods=["GET", "HEAD"], include_in_schema=False)
    app.include_router(metrics.router)
    app.include_router(api.router)

    @app.get(f"{api.PREFIX}/openapi.json", include_in_schema=False)
    def openapi(_: Caller) -> dict[str, Any]:
        return app.openapi()

    pages.mount(app, project)
    app.add_middleware(Limits)
    return app


def use_project(app: FastAPI, project: Project) -> None:
    """Answer from now on with this project's config."""
    pages.use_project(app, project)
    app.state.project = project


def healthz(project: Here) -> dict[str, str]:
    """Open to all, so it says only that this process can reach its store."""
    with project.store.read() as connection:
        statistics.ping(connection)
    return {"status": "ok"}


def _explained(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, StoreError):
        _log.error("a request lost the store", extra={"facts": {"error": str(error)}})
        return JSONResponse({"detail": "the store cannot be reached; try again"}, 503)
    status = 403 if isinstance(error, RefusedError) else 400
    return JSONResponse({"detail": truncate(printable(str(error)), 2000)}, status)


def _invalid(_: Request, error: Exception) -> JSONResponse:
    """It names the fields, and never repeats what was sent."""
    assert isinstance(error, RequestValidationError)
    faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
    return JSONResponse({"detail": truncate(printable("; ".join(faults)), 1000)}, 422)
