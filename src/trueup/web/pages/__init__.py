"""The dashboard: pages rendered on the server."""

from fastapi import FastAPI

from trueup.scan.project import Project


def mount(app: FastAPI, project: Project) -> None:
    """Add the dashboard's routes to the application."""
