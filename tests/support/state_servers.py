"""Stand-ins for an `http` backend and for HCP Terraform, written from their documented APIs."""

import base64
import json
import re
import ssl
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "stand-in-token"


@dataclass
class StateServer:
    host: str = ""
    states: dict = field(default_factory=dict)  # by workspace
    variables: list = field(default_factory=list)
    set_variables: list = field(default_factory=list)
    execution_mode: str = "local"
    runs: dict = field(default_factory=dict)  # by workspace, the status of the run that locks it
    writes: list = field(default_factory=list)

    def http(self, method, path, body):
        name = path.strip("/").partition("?")[0]
        if method == "POST":
            self.states[name] = body
        if method != "GET":
            return 200, b""
        return (200, self.states[name]) if name in self.states else (404, b"")

    def hcp(self, method, path, body):
        path = path.partition("?")[0].removeprefix("/api/v2")
        if path == "/.well-known/terraform.json":
            return 200, dict.fromkeys(("tfe.v2", "tfe.v2.1", "tfe.v2.2", "state.v2"), "/api/v2/")
        if path == "/ping":
            return 204, b""
        if path.endswith("/entitlement-set"):
            return 200, {"data": _record("entitlement-sets", "org", {"operations": True})}
        if path.endswith("/workspaces") and method == "GET":
            return 200, _page([self._workspace(name) for name in self.states])
        if path == "/varsets/set-1/relationships/vars":
            return 200, _page([_record("vars", "var", v) for v in self.set_variables])
        if path.startswith("/runs/run-"):
            status = self.runs[path.removeprefix("/runs/run-")]
            return 200, {"data": _record("runs", "run", {"status": status})}
        found = re.fullmatch(r".*/(?:workspaces|files)/(?:ws-)?([\w-]+)(.*)", path)
        if not found or found[1] not in self.states:
            return 404, {"errors": [{"status": "404", "title": "not found"}]}
        if path.startswith("/files/"):
            return 200, self.states[found[1]]
        return self._about_workspace(found[1], found[2], body)

    def _about_workspace(self, name, rest, body):
        if rest == "/vars":
            return 200, _page([_record("vars", "var", v) for v in self.variables])
        if rest == "/varsets":
            return 200, _page([_record("varsets", "set-1", {"name": "all", "global": True})])
        if rest == "/state-versions":
            sent = json.loads(body)["data"]["attributes"]
            if not sent.get("state"):  # as a server that takes no separate upload answers
                detail = "param is missing or the value is empty: state"
                return 422, {"errors": [{"status": "422", "title": "invalid", "detail": detail}]}
            self.states[name] = base64.b64decode(sent["state"])
        if rest in ("/current-state-version", "/state-versions"):
            link = {"hosted-state-download-url": f"https://{self.host}/files/{name}"}
            version = {"data": _record("state-versions", "sv-1", link)}
            return (200, version) if self.states[name] else (404, b"")
        return 200, {"data": self._workspace(name)}

    def _workspace(self, name):
        attributes = {
            "name": name,
            "execution-mode": self.execution_mode,
            "terraform-version": "latest",
            "tag-names": ["app"],
            "locked": name in self.runs,
        }
        record = _record("workspaces", f"ws-{name}", attributes)
        if name in self.runs:
            record["relationships"] = {"locked-by": {"data": {"type": "runs", "id": f"run-{name}"}}}
        return record


def _record(kind, name, attributes):
    return {"type": kind, "id": name, "attributes": attributes}


def _page(records):
    pagination = {"current-page": 1, "total-pages": 1, "next-page": None}
    return {"data": records, "meta": {"pagination": pagination}}


def self_signed(folder):
    """A certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stand-in"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@contextmanager
def run_state_server(tls=None):
    """With a certificate and key it speaks HCP Terraform's API, and otherwise plain `http`."""
    served = StateServer()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command != "GET":
                served.writes.append(f"{self.command} {self.path}")
            status, content = (served.hcp if tls else served.http)(self.command, self.path, body)
            if "/api/" in self.path and self.headers.get("Authorization") != f"Bearer {TOKEN}":
                status, content = 401, b""
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("TFP-API-Version", "2.6")
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_LOCK = do_UNLOCK = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        served.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()
