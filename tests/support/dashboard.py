"""The dashboard, served in this process or called with no socket."""

import html
import re
import socket
import threading
from contextlib import contextmanager

import uvicorn
from fastapi.testclient import TestClient

from trueup.model.access import Role
from trueup.service import tokens
from trueup.web.app import create_app

PAGES = (
    *("/", "/findings", "/approvals", "/exceptions", "/incidents", "/workspaces", "/accounts"),
    *("/baseline", "/modules", "/tags", "/tags/resources", "/audit", "/health", "/activity"),
)


class Person(TestClient):
    """Signs in with a token of their own, and sends forms as a browser would."""

    def __init__(self, project, name="lee", role=Role.OPERATOR, app=None):
        super().__init__(app or create_app(project))
        self.token = tokens.issue(project.store, name, role, "test")
        self.csrf = csrf_in(self.get("/sign-in"))
        self.csrf = csrf_in(self.submit("/sign-in", token=self.token))

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields})

    def press(self, page, button, **typed):
        form, pressed = _form_with(page, button)
        path = pressed.get("formaction") or re.search(r'action="(.*?)"', form)[1]
        return self.post(path, data=form_in(page, button) | typed)


def _form_with(response, button):
    for form in re.findall(r"<form method=\"post\".*?</form>", response.text, re.S):
        if pressed := re.search(rf"<button([^>]*)>{re.escape(button)}</button>", form):
            return form, _attributes(pressed[1])
    raise AssertionError(f"no button says {button!r}: {text_of(response)}")


def _attributes(tag):
    return {name: html.unescape(value) for name, value in re.findall(r'(\w+)="(.*?)"', tag)}


def form_in(response, button):
    """The fields that pressing the button sends, with no box ticked."""
    form, pressed = _form_with(response, button)
    fields = {}
    for field in (*map(_attributes, re.findall(r"<input([^>]*)>", form)), pressed):
        if "name" in field and field.get("type") != "checkbox":
            fields.setdefault(field["name"], []).append(field.get("value", ""))
    return fields


def text_of(response):
    return html.unescape(re.sub(r"(<[^>]+>|\s)+", " ", response.text))


def csrf_in(response):
    return re.search(r'name="csrf" value="(\w+)"', response.text)[1]


def listed_in(response):
    return re.findall(r'href="/findings/(\w+)" data-row', response.text)


@contextmanager
def served(project_at):
    """With no worker. `project_at` gives the project for the URL at which it will be reached."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(create_app(project_at(url)), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
