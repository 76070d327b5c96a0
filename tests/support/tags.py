"""For tag tests: a relay that adds the faults the emulator lacks, queues, and a notice inbox."""

import http.client
import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from trueup.demo.lab import ACCOUNT
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.estate.tags import TagManifest, TagOwnership, TagResource, parse_arn
from trueup.tags.ledger.manifests import manifest_text

JSON = {"Content-Type": "application/x-amz-json-1.1"}


@contextmanager
def serving(answer):
    """`answer(method, path, headers, body)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, reply = answer(self.command, self.path, self.headers, body)
            with suppress(ConnectionError):
                self.send_response_only(status)
                for name, value in (headers | {"Content-Length": len(reply)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply)

        do_GET = do_POST = do_PUT = respond

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def error(code, status=400):
    return status, JSON, json.dumps({"__type": code, "Message": "injected"}).encode()


class Relay:
    """Passes calls to the emulator, one at a time, and counts the tags that reach it."""

    def __init__(self, lab):
        self._host = lab.endpoint.removeprefix("http://")
        self._turn = threading.Lock()
        self.calls, self.writes = Counter(), Counter()
        self.before = lambda call, path, body: None  # may give the answer itself
        self.refuse = lambda arn: None  # may give an entry for FailedResourcesMap
        self.after_write = lambda headers: None

    def __call__(self, method, path, headers, body):
        call = headers.get("X-Amz-Target", "").rpartition(".")[2]
        with self._turn:
            self.calls[call] += 1
            if answer := self.before(call, path, body):
                return answer
            if call == "TagResources":
                return self._tag(path, headers, json.loads(body))
        return self._forward(method, path, headers, body)

    def _tag(self, path, headers, request):
        failed = {arn: why for arn in request["ResourceARNList"] if (why := self.refuse(arn))}
        arns = [arn for arn in request["ResourceARNList"] if arn not in failed]
        body = json.dumps(request | {"ResourceARNList": arns}).encode()
        failed |= json.loads(self._forward("POST", path, headers, body)[2])["FailedResourcesMap"]
        self.writes.update((a, key) for a in arns if a not in failed for key in request["Tags"])
        self.after_write(headers)
        return 200, JSON, json.dumps({"FailedResourcesMap": failed}).encode()

    def _forward(self, method, path, headers, body):
        connection = http.client.HTTPConnection(self._host)
        kept = {name: value for name, value in headers.items() if name != "Content-Length"}
        connection.request(method, path, body, kept)
        reply = connection.getresponse()
        answer = reply.status, {"Content-Type": reply.getheader("Content-Type", "")}, reply.read()
        connection.close()
        return answer


def relayed(lab, monkeypatch):
    relay = Relay(lab)
    with serving(relay) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        yield relay


class Queues:
    def __init__(self, lab, visibility=30):
        self.sqs = lab.client("sqs")
        self.dead = self.sqs.create_queue(QueueName="verdicts-dead")["QueueUrl"]
        redrive = {"deadLetterTargetArn": self._about(self.dead)["QueueArn"], "maxReceiveCount": 5}
        settings = {"RedrivePolicy": json.dumps(redrive), "VisibilityTimeout": str(visibility)}
        self.url = self.sqs.create_queue(QueueName="verdicts", Attributes=settings)["QueueUrl"]

    def send(self, *bodies):
        for start in range(0, len(bodies), 10):
            batch = enumerate(bodies[start : start + 10])
            entries = [{"Id": str(number), "MessageBody": body} for number, body in batch]
            self.sqs.send_message_batch(QueueUrl=self.url, Entries=entries)

    def size(self, url=None):
        """Visible, in flight and delayed."""
        about = self._about(url or self.url)
        return sum(int(n) for name, n in about.items() if name.startswith("ApproximateNumber"))

    def _about(self, url):
        return self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]


def verdict(arn, tags=None, **fields):
    known = {"resource_arn": arn, "account_id": ACCOUNT, "schema_version": "1"}
    return json.dumps(known | {"proposed_tags": tags or {"cost_center": "42"}} | fields)


def manifest(arns, tool=Tool.TOFU, known_at=None, **ownership):
    """By default, of a workspace whose code ignores every tag."""
    resources = tuple(
        TagOwnership(
            TagResource(arn, parse_arn(arn).account or ACCOUNT, workspace="app"),
            **ownership or {"ignored_prefixes": ("",)},
        )
        for arn in arns
    )
    return TagManifest("app", tool, known_at or now(), resources)


def import_into(estate, *manifests):
    done = estate.trueup("tags", "import", estate.write("m.json", manifest_text(manifests)))
    assert done.returncode == 0, done.stderr


def new_topic(lab, name, **tags):
    pairs = [{"Key": key, "Value": value} for key, value in tags.items()]
    return lab.client("sns").create_topic(Name=name, Tags=pairs)["TopicArn"]


def topic_tags(lab, arn):
    pairs = lab.client("sns").list_tags_for_resource(ResourceArn=arn)["Tags"]
    return {pair["Key"]: pair["Value"] for pair in pairs}
