"""The dashboard: pages rendered on the server."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from trueup.project import Project
from trueup.web.pages.drift import findings, overview
from trueup.web.pages.estate import graph, record, tags, targets
from trueup.web.pages.frame import oidc, sign_in
from trueup.web.pages.frame.session import signed_in
from trueup.web.pages.triage import accepted, decide, incidents, remedies

PARTS = (
    *(sign_in, oidc, overview, findings, decide, remedies, accepted, incidents),
    *(targets, graph, tags, record),
)


def mount(app: FastAPI, project: Project) -> None:
    """Add the dashboard's routes to the application."""
    app.state.session_principal = lambda request: signed_in(project.store, request)[0]
    use_project(app, project)
    for part in PARTS:
        app.include_router(part.router, include_in_schema=False)
    folders: list[str | tuple[str, str]] = [(__name__, "static"), ("trueup.report", "static")]
    app.mount("/static", StaticFiles(packages=folders))


def use_project(app: FastAPI, project: Project) -> None:
    """Make afresh what the pages keep of the config."""
    app.state.oidc = oidc.client_for(project.config.dashboard.oidc)
    app.state.graph = graph.cached_graph(project)
