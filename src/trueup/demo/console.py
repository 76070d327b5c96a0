"""Changes made as if in the console. `open_console` also records them in place of CloudTrail."""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from trueup.demo.lab import ACCOUNT, REGION, Lab
from trueup.model.clock import now, timestamp


@dataclass(frozen=True, slots=True)
class Console:
    lab: Lab  # in which CloudTrail's event history is the stand-in's
    events: list[dict[str, Any]]

    def call(self, role: str, service: str, method: str, **parameters: Any) -> None:
        """Make a call, and record it as that of a person who is signed in under the role."""
        client = self.lab.client(service)
        getattr(client, method)(**parameters)
        record = {
            "eventID": str(uuid.uuid4()),
            "eventName": client.meta.method_to_api_mapping[method],
            "eventSource": f"{service}.amazonaws.com",
            "eventTime": timestamp(now()),
            "awsRegion": REGION,
            "recipientAccountId": ACCOUNT,
            "userIdentity": {"arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/{role}/console"},
            "sessionCredentialFromConsole": "true",
            "requestParameters": parameters,
        }
        event = {"EventTime": now().timestamp(), "CloudTrailEvent": json.dumps(record)}
        self.events.insert(0, event)


@contextmanager
def open_console(lab: Lab) -> Iterator[Console]:
    events: list[dict[str, Any]] = []

    class EventHistory(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            since = asked.get("StartTime", 0)
            answer: dict[str, Any] = {"Trails": [], "trailList": []}
            if self.headers["X-Amz-Target"].endswith("LookupEvents"):
                answer = {"Events": [event for event in events if event["EventTime"] >= since]}
            self.send_response(200)
            self.send_header("Content-Type", "application/x-amz-json-1.1")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, format: str, *arguments: Any) -> None:
            """The demo's output has no room for a log of requests."""

    with ThreadingHTTPServer(("127.0.0.1", 0), EventHistory) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = {"AWS_ENDPOINT_URL_CLOUDTRAIL": f"http://127.0.0.1:{server.server_port}"}
        try:
            yield Console(replace(lab, settings={**lab.settings, **endpoint}), events)
        finally:
            server.shutdown()
