"""The HTTP application."""

from fastapi import FastAPI

from trueup.scan.project import Project
from trueup.web import pages


def create_app(project: Project) -> FastAPI:
    app = FastAPI(title="trueup", openapi_url=None)
    app.state.project = project
    app.state.session_principal = lambda request: None
    pages.mount(app, project)
    return app
