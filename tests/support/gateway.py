"""A loopback gateway in front of an emulator, for the faults and calls that it does not have."""

import http.client
import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    service: str
    region: str
    call: str  # empty for the REST services
    path: str
    arguments: dict


def answer(document, status=200):
    return status, "application/x-amz-json-1.1", json.dumps(document).encode()


def json_error(code):
    return answer({"__type": code, "message": "injected"}, 400)


def xml_error(code, status=403):
    """In the form of both EC2 and the other query services."""
    error = f"<Error><Code>{code}</Code><Message>injected</Message></Error>"
    return status, "text/xml", f"<Response><Errors>{error}</Errors>{error}</Response>".encode()


@dataclass
class Gateway:
    endpoint: str = ""
    # By call. Each takes the request, and gives a reply or None to pass it on.
    rules: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    latency: float = 0  # seconds added to each call

    def count(self, call):
        return sum(request.call == call for request in self.requests)


def _described(handler, body):
    scope = re.search(r"/\d{8}/([^/]+)/([^/]+)/", handler.headers.get("Authorization", ""))
    call, arguments = "", {}
    if target := handler.headers.get("X-Amz-Target"):
        call, arguments = target.rpartition(".")[2], json.loads(body or "{}")
    elif b"Action=" in body:
        arguments = dict(parse_qsl(body.decode()))
        call = arguments["Action"]
    region, service = scope.groups() if scope else ("", "")
    return Request(service, region, call, handler.path, arguments)


@contextmanager
def run_gateway(upstream):
    gateway = Gateway()

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            if self.headers.get("Expect") == "100-continue":  # or botocore waits a second for it
                self.handle_expect_100()
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = _described(self, body)
            gateway.requests.append(request)
            time.sleep(gateway.latency)
            rule = gateway.rules.get(request.call or request.path)
            if reply := rule and rule(request):
                status, headers, content = reply[0], [("Content-Type", reply[1])], reply[2]
            else:
                connection = http.client.HTTPConnection(urlsplit(upstream).netloc)
                passed = {name.lower(): value for name, value in self.headers.items()}
                passed["host"] = urlsplit(upstream).netloc
                passed.pop("expect", None)
                connection.request(self.command, self.path, body, passed)
                response = connection.getresponse()
                status, headers, content = response.status, response.getheaders(), response.read()
                connection.close()
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            with suppress(ConnectionError):  # the caller was killed
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.request_queue_size = 128
        server.server_bind()
        server.server_activate()
        gateway.endpoint = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield gateway
        finally:
            server.shutdown()
