"""A stand-in for AWS with hundreds of accounts, for which the emulator would need too much memory.

It signs any role in, lists the VPCs and subnets that it was given, and serves objects from S3.
Every other listing is empty. Clients reach it through botocore, as they would reach AWS.
"""

import hashlib
import json
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import botocore.session

from trueup.demo.lab import ACCOUNT

_EMPTY_LISTS = ("logGroups", "TableNames", "Keys", "Functions", "SecretList", "repositories")
_EMPTY_LISTS += ("Parameters", "Events", "ResourceTagMappingList")
_LISTS_WITH_A_NAME = re.compile(
    r"LogGroups|ListTables|ListKeys|Secrets|Repositories|Parameters|Lookup"
)
_XML_ROOTS = {
    "hostedzone": "ListHostedZonesResponse",
    "healthcheck": "ListHealthChecksResponse",
    "distribution": "DistributionList",
}
_PAGE = 1000
_QUERY_SERVICES = ("ec2", "iam", "rds", "elb", "elbv2", "sns", "autoscaling", "cloudformation")
_QUERY_SERVICES += ("elasticache", "redshift")
_model = cache(botocore.session.get_session().get_service_model)


class Cloud:
    def __init__(self) -> None:
        self.url = ""
        self.ec2: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.buckets: dict[str, dict[str, bytes]] = defaultdict(dict)
        self.calls: Counter[str] = Counter()  # by service

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> tuple[int, str, bytes]:
        signed = re.search(r"Credential=(\w+)/\d+/[\w-]+/([\w-]+)", headers["authorization"])
        assert signed
        key, service = signed.groups()
        account = key.removeprefix("ASIA") if key.startswith("ASIA") else ACCOUNT
        self.calls[service] += 1
        form = dict(parse_qsl(body.decode(errors="replace")))
        if service == "s3":
            return self._s3(path)
        if "cbor" in headers.get("smithy-protocol", ""):
            return 200, "application/cbor", b"\xa0"
        if action := form.get("Action"):
            return _xml(f"{action}Response", self._query(service, action, account, form))
        if root := _XML_ROOTS.get(urlsplit(path).path.rstrip("/").rpartition("/")[2]):
            return _xml(root, "<IsTruncated>false</IsTruncated>")
        has_lists = service == "lambda" or _LISTS_WITH_A_NAME.search(
            headers.get("x-amz-target", "")
        )
        lists = dict.fromkeys(_EMPTY_LISTS if has_lists else (), ())
        return 200, "application/json", json.dumps(lists).encode()

    def _query(self, service: str, action: str, account: str, form: dict[str, str]) -> str:
        listed = self.ec2[account][action.removeprefix("Describe").removesuffix("s").lower()]
        result = "".join(
            f"<{name}>{_items(name.removesuffix('Set'), listed)}</{name}>"
            for name in _lists(form["Version"], action)
        )
        if service == "ec2":
            return result
        if action == "GetCallerIdentity":
            result = f"<Account>{account}</Account>"
        if action == "AssumeRole":
            result = (
                f"<Credentials><AccessKeyId>ASIA{form['RoleArn'].split(':')[4]}</AccessKeyId>"
                "<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>"
                "<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
            )
        return f"<{action}Result>{result}</{action}Result>"

    def _s3(self, path: str) -> tuple[int, str, bytes]:
        address = urlsplit(path)
        bucket, _, key = unquote(address.path).lstrip("/").partition("/")
        if not bucket:
            return _xml("ListAllMyBucketsResult", "<Buckets/>")
        objects = self.buckets[bucket]
        if key in objects:
            return 200, "application/json", objects[key]
        if key:
            return 404, *_xml("Error", "<Code>NoSuchKey</Code>")[1:]
        start = int(dict(parse_qsl(address.query)).get("continuation-token", 0))
        end = start + _PAGE
        listed = "".join(
            f"<Contents><Key>{name}</Key><LastModified>2026-01-01T00:00:00.000Z</LastModified>"
            f"<ETag>{hashlib.sha256(name.encode()).hexdigest()}</ETag><Size>{len(state)}</Size></Contents>"
            for name, state in list(objects.items())[start:end]
        )
        more = (
            f"<IsTruncated>true</IsTruncated><NextContinuationToken>{end}</NextContinuationToken>"
        )
        return _xml("ListBucketResult", listed + (more if end < len(objects) else ""))


@cache
def _lists(version: str, action: str) -> list[str]:
    """The names of the lists in a query's answer, which AWS sends even when they are empty."""
    for model in map(_model, _QUERY_SERVICES):
        if model.api_version == version and action in model.operation_names:
            members = model.operation_model(action).output_shape.members.items()
            return [m.serialization.get("name", n) for n, m in members if m.type_name == "list"]
    return []


def _items(kind: str, ids: list[str]) -> str:
    return "".join(f"<item><{kind}Id>{name}</{kind}Id></item>" for name in ids)


def _xml(root: str, content: str) -> tuple[int, str, bytes]:
    return 200, "text/xml", f"<{root}>{content}</{root}>".encode()


@contextmanager
def serving() -> Iterator[Cloud]:
    cloud = Cloud()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1  # one packet for each answer

        def do_GET(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            status, kind, answer = cloud.answer(self.path, headers, body)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(answer)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(answer)

        do_POST = do_GET

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 256
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        cloud.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield cloud
        finally:
            server.shutdown()
