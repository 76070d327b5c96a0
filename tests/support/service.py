"""The service as real processes, and a local server that takes its notices."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from trueup.demo.lab import ACCOUNT, REGION, free_port
from trueup.model.clock import now, timestamp

SECRET = "a-signing-key-for-tests"


def eventually(look, seconds=180):
    """What `look` gives once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


@dataclass
class Inbox:
    url: str = ""
    status: int = 200
    answer: bytes = b"ok"
    headers: dict = field(default_factory=dict)
    tries: list = field(default_factory=list)  # (path, headers, body), taken or not
    taken: list = field(default_factory=list)

    def documents(self, path="/"):
        return [json.loads(body) for at, _, body in list(self.taken) if at == path]

    def notices(self, news, path="/", **about):
        """As a receiver should count them: once for each message id."""
        messages = {document["id"]: document for document in self.documents(path)}
        return [
            subject
            for message in messages.values()
            for notice in message["notices"]
            if notice["news"] == news
            and about.items() <= (subject := notice.get("finding") or notice["alarm"]).items()
        ]


@contextmanager
def open_inbox():
    inbox = Inbox()

    class Handler(BaseHTTPRequestHandler):
        def take(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, request = inbox.status, (self.path, dict(self.headers), body)
            inbox.tries.append(request)
            inbox.taken.extend([request] * (status < 300))
            self.send_response(status)
            for name, value in inbox.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(inbox.answer)

        do_GET = do_POST = take

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield inbox
        finally:
            server.shutdown()


class Fleet:
    """Processes that share one folder and one store. Each writes to a file in `logs`."""

    def __init__(self, root, logs, env, python=sys.executable):
        self.root, self.logs, self.env = root, logs, dict(env)
        self.python = python
        self.processes, self.api = [], None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def start(self, *arguments):
        with (self.logs / f"{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(
                [self.python, "-m", "trueup", *map(str, arguments)],
                cwd=self.root,
                env=os.environ | self.env,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        port = free_port()
        process = self.start("serve", "--port", port, *arguments)
        self._await(process, "token")
        headers = self.api.headers if self.api else {}
        if not headers:
            token = next(w for w in self.said(process).split() if w.startswith("trueup_"))
            headers = {"Authorization": f"Bearer {token}"}
        url = f"http://127.0.0.1:{port}/api/v1"
        self.api = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)
        return process

    def said(self, process):
        return (self.logs / f"{self.processes.index(process)}.log").read_text()

    def logged(self, message, **facts):
        lines = (line for p in self.processes for line in self.said(p).splitlines(keepends=True))
        records = (json.loads(line) for line in lines if line[0] == "{" and line[-1] == "\n")
        return [r for r in records if (facts | {"message": message}).items() <= r.items()]

    def items(self, path, **query):
        answer = self.api.get(path, params=query)
        answer.raise_for_status()
        return answer.json()["items"]

    def result_of(self, asked):
        assert asked.status_code == 202, asked.text
        return eventually(lambda: self.api.get(f"/jobs/{asked.json()['id']}").json().get("result"))

    def settle(self):
        """Wait until something has been scanned, and nothing is left to do."""

        def is_idle():
            text = self.api.get(self.api.base_url.join("/metrics")).text
            return "trueup_targets{" in text and "trueup_jobs{" not in text

        eventually(is_idle)

    def _await(self, process, words):
        eventually(lambda: words in self.said(process) or process.poll() is not None)
        assert process.poll() is None, self.said(process)


def call_record(call, request, service="ec2", role="oncall", **more):
    return {
        "eventID": str(uuid.uuid4()),
        "eventName": call,
        "eventSource": f"{service}.amazonaws.com",
        "eventTime": timestamp(now()),
        "awsRegion": REGION,
        "recipientAccountId": ACCOUNT,
        "userIdentity": {"arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/{role}/night-shift"},
        "requestParameters": request,
        **more,
    }


def from_eventbridge(record):
    return json.dumps({"detail-type": "AWS API Call via CloudTrail", "detail": record})


def open_port(ec2, group, port):
    """Open it, and give the event that CloudTrail would send."""
    ec2.authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="0.0.0.0/0"
    )
    ranges = {"items": [{"cidrIp": "0.0.0.0/0"}]}
    rule = {"ipProtocol": "tcp", "fromPort": port, "toPort": port, "ipRanges": ranges}
    request = {"groupId": group, "ipPermissions": {"items": [rule]}}
    return from_eventbridge(call_record("AuthorizeSecurityGroupIngress", request))
