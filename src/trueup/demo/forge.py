"""A git remote and a stand-in for GitHub, so that the demo's pull requests open and merge.

`open_forge` makes the demo's folder a repository, and names the stand-in in its trueup.yaml.
"""

import html
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from trueup.integrations.git.commands import Git
from trueup.model.errors import TrueupError

# The user's own git settings and token have no place in the demo.
SETTINGS = {"GITHUB_TOKEN": "demo", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

_IGNORED = ".terraform*\n*.tfstate*\nlab.sh\n"
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>:target {{ background: gold }}</style>
<body style="max-width: 60rem; margin: 2rem auto; font-family: system-ui">
<p>This is the demo's stand-in for GitHub.</p><h1>{title}</h1>
<pre style="white-space: pre-wrap">{body}</pre><pre>{diff}</pre>{state}</body></html>"""
_MERGE = '<form method="post"><button>Merge</button></form>'


class _Forge(ThreadingHTTPServer):
    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.root = root
        self.pulls: dict[str, dict[str, Any]] = {}  # by the path of each one's page

    def git(self, *arguments: str) -> str:
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@localhost")
        return Git(env=SETTINGS).run(self.root, *identity, *arguments)

    def open_pull(self, asked: dict[str, Any]) -> dict[str, Any]:
        path = f"/pull/{len(self.pulls) + 1}"
        self.git("fetch", "origin")
        diff = self.git("diff", f"origin/main...origin/{asked['head']}")
        self.pulls[path] = asked | {"html_url": self.url + path, "diff": diff, "state": _MERGE}
        return self.pulls[path]

    def file_page(self, commit_and_file: str) -> str:
        """Each line has the anchor that a finding's link names."""
        try:
            text = self.git("show", "--end-of-options", commit_and_file.replace("/", ":", 1))
        except TrueupError as error:
            text = str(error)
        lines = enumerate(map(html.escape, text.splitlines()), 1)
        code = "\n".join(f'<span id="L{number}">{line}</span>' for number, line in lines)
        return _PAGE.format(title=html.escape(commit_and_file), body="", diff=code, state="")

    def merge(self, pull: dict[str, Any]) -> None:
        try:
            self.git("pull", "--no-rebase", "--no-edit", "origin", pull["head"])
            self.git("push", "origin", "HEAD:main")
            pull["state"] = "<p>Merged, and in the demo's folder. Now scan again.</p>"
        except TrueupError as error:
            pull["state"] = f"<p>{html.escape(str(error))}</p>{_MERGE}"


class _Handler(BaseHTTPRequestHandler):
    server: _Forge

    def do_GET(self) -> None:
        if pull := self.server.pulls.get(self.path):
            texts = {name: html.escape(pull[name]) for name in ("title", "body", "diff")}
            self._answer("text/html", _PAGE.format(state=pull["state"], **texts))
            return
        if "/blob/" in self.path:
            self._answer(
                "text/html", self.server.file_page(unquote(self.path.partition("/blob/")[2]))
            )
            return
        (head,) = parse_qs(urlsplit(self.path).query).get("head", [""])
        pulls = self.server.pulls.values()
        found = [p for p in pulls if head == f"demo:{p['head']}" and _MERGE in p["state"]]
        self._answer("application/json", json.dumps(found))

    def do_POST(self) -> None:
        if pull := self.server.pulls.get(self.path):
            self.server.merge(pull)
            self.do_GET()
            return
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer("application/json", json.dumps(self.server.open_pull(asked)))

    def _answer(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *arguments: Any) -> None:
        """The demo's output has no room for a log of requests."""


@contextmanager
def open_forge(root: Path) -> Iterator[None]:
    with TemporaryDirectory(prefix="demo-remote-") as folder, _Forge(root) as forge:
        remote = f"{folder}/estate.git"
        with (root / "trueup.yaml").open("a") as config:
            config.write(
                f"forge: {{system: github, api_url: '{forge.url}', repository: demo/estate}}\n"
            )
        (root / ".gitignore").write_text(_IGNORED)
        forge.git("init", "--bare", "--initial-branch=main", remote)
        forge.git("init", "--initial-branch=main")
        forge.git("add", ".")
        forge.git("commit", "--message", "Add the demo's estate")
        forge.git("remote", "add", "origin", remote)
        forge.git("push", "--set-upstream", "origin", "main")
        threading.Thread(target=forge.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            forge.shutdown()
