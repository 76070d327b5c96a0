"""Every request that trueup can send, held against botocore's models and their documentation.

The type table's rows are run against answers that have every field set. Calls that are written out
in the source are found in its syntax tree.
"""

import ast
import re
from functools import cache
from pathlib import Path

import botocore.session
import pytest
from botocore import xform_name

import trueup
from tests.support.call_log.trueup_call_log import broken_limits
from tests.support.families.answers import faults_of
from tests.unit.aws.children.test_undo import PARENTS, FullApi
from trueup.aws.expressions import pick
from trueup.aws.models import fit_to_shape, input_shape
from trueup.aws.pagination import TOKENS, pages
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.services import FAMILIES, LISTINGS, TYPES

SESSION = botocore.session.get_session()
SOURCE = Path(trueup.__file__).parent
GOES_ON = re.compile("(?i)(next.*|pagination|continuation)token$|^(next)?marker$|truncated")
PAGE_SIZES = ("MaxResults", "MaxRecords", "MaxItems", "Limit", "maxResults", "limit")
READ_TO_THE_END = ("pages", "listed", "BulkRead")


@cache
def client(service):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    return SESSION.create_client(service, "eu-west-1", endpoint_url="http://127.0.0.1:9", **keys)


def model(service, operation):
    name = client(service).meta.method_to_api_mapping[xform_name(operation)]
    return client(service).meta.service_model.operation_model(name)


def as_sent(service, operation, arguments):
    """With the page size that `pages` adds."""

    class Echo:
        meta = client(service).meta

        def can_paginate(self, _):
            return False

        def __getattr__(self, _):
            return lambda **sent: {"sent": sent}

    return next(pages(Echo(), xform_name(operation), **arguments))["sent"]


def request_faults(service, operation, arguments):
    shape = model(service, operation).input_shape
    if shape is None:
        return [f"{operation} takes no {name}" for name in arguments]
    tokens = [n for n, m in shape.members.items() if m.metadata.get("idempotencyToken")]
    # The made-up answers fit no length, range or enum. Constants in the source must.
    faults = faults_of(dict.fromkeys(tokens, "t") | arguments, shape, ("Invalid length",))
    faults += broken_limits(arguments, shape, operation)
    made_up = re.compile(r"cannot be text\d|Invalid value for|is over|tagged union|Claims")
    faults = [fault for fault in faults if not made_up.search(fault)]
    for name in arguments.keys() & PAGE_SIZES:
        member = shape.members[name]
        text = re.sub(r"<[^>]*>|,(?=\d)", "", member.documentation)
        documented = [int(number) for number in re.findall(r"\b\d{2,}\b", text)]
        if arguments[name] > member.metadata.get("max", max(documented, default=1000)):
            faults.append(f"{operation} asks for too many")
    return faults


def goes_on(service, operation):
    answer = model(service, operation).output_shape
    return bool(answer and any(map(GOES_ON.search, answer.members)))


def read_faults(service, operation, arguments):
    faults = request_faults(service, operation, as_sent(service, operation, arguments))
    call = model(service, operation)
    if goes_on(service, operation) and not client(service).can_paginate(xform_name(operation)):
        fields = call.output_shape.members.keys() & TOKENS.keys()
        if not any(TOKENS[name] in call.input_shape.members for name in fields):
            faults.append(f"{operation} stops at its first page")
    return faults


class CheckedApi(FullApi):
    def pages(self, service, operation, **arguments):
        assert read_faults(service, operation, arguments) == []
        return super().pages(service, operation, **arguments)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_requests_of_a_family(name):
    family, api = FAMILIES[name], CheckedApi(name)
    children = family.read(api, PARENTS.get(name, "parent"))
    assert api.answered
    writes = []
    for child in children:
        if isinstance(family, ApiFamily):
            answer = next(iter(family.items(api, child.parent)))
            for read in family.further_reads(child, answer):
                child = family.in_full(child, read(api))
            child = family.in_full(child, answer)
        if not family.unremovable_reason:
            writes.append(family.removal(child))
        if family.can_restore(child):
            writes.append(family.restoration(child))
    for call in writes:
        arguments = call.arguments
        if call.first:
            read, gives = call.first
            arguments |= pick(
                gives, next(api.pages(read.service, read.operation, **read.arguments))
            )
        assert request_faults(call.service, call.operation, arguments) == []


@pytest.mark.parametrize("listing", LISTINGS.values(), ids=LISTINGS)
def test_the_requests_of_a_listing(listing):
    api, arguments = CheckedApi(""), dict(listing.arguments)
    if within := listing.within:
        parents = next(api.pages(listing.service, xform_name(within.call)))
        arguments[within.argument] = pick(within.items, parents)[0]
    answer = next(api.pages(listing.service, xform_name(listing.call), **arguments))
    for item in pick(listing.items, answer) or ():
        item = {"Parent": arguments[within.argument], "Item": item} if within else item
        for detail in (*listing.details, *listing.access_details):
            given = {name: pick(value, item) for name, value in detail.arguments.items()}
            more = next(api.pages(listing.service, xform_name(detail.call), **given))
            item = item | more if isinstance(item, dict) else item


def test_the_requests_of_bulk_reads():
    reads = {id(r): r for t in TYPES.values() for r in (t.completed_by, t.partly_shown_by) if r}
    assert reads
    for read in reads.values():
        assert read_faults(read.service, read.call, dict(read.arguments)) == []


def written_calls():
    """Each with its place, how it is made, the services that have it, and its keywords."""
    texts = {file: file.read_text() for file in SOURCE.rglob("*.py") if "demo" not in file.parts}
    texts = {file: text for file, text in texts.items() if "trueup.aws" in text}
    named = set(re.findall(r'"([a-z0-9-]+)"', " ".join(texts.values())))
    services = {}
    for service in named.intersection(SESSION.get_available_services()):
        for operation in SESSION.get_service_model(service).operation_names:
            services.setdefault(xform_name(operation), []).append(service)
    for file, text in texts.items():
        for node in ast.walk(ast.parse(text)):
            if not isinstance(node, ast.Call):
                continue
            how = ast.unparse(node.func).rpartition(".")[2]
            words = [a.value for a in node.args if isinstance(a, ast.Constant)]
            is_direct = isinstance(node.func, ast.Attribute) and "client" in ast.unparse(node.func)
            candidates = [how] if is_direct else words
            operation = next((w for w in candidates if w in services and "_" in w), None)
            if operation and (is_direct or how in ("pages", "listed", "first")):
                having = [s for s in services[operation] if s in words] or services[operation]
                yield f"{file.name}:{node.lineno}", how, operation, having, node.keywords, text


def written_faults(service, operation, how, keywords, text):
    shape = model(service, operation).input_shape
    members = shape.members if shape else {}
    names = {keyword.arg for keyword in keywords}
    faults = [f"no {name}" for name in names - {None} - members.keys()]
    if shape and None not in names:
        faults += [f"lacks {name}" for name in set(shape.required_members) - names]
    constants = {}
    for keyword in keywords:
        if keyword.arg in members and not any(
            isinstance(node, ast.Name | ast.JoinedStr) for node in ast.walk(keyword.value)
        ):
            constants[keyword.arg] = ast.literal_eval(keyword.value)
    if shape:
        faults += broken_limits(constants, shape, operation)
    if how in READ_TO_THE_END:
        faults += [f for f in read_faults(service, operation, constants) if "Missing" not in f]
    elif goes_on(service, operation) and (operation, *names) != ("describe_stacks", "StackName"):
        fields = filter(GOES_ON.search, model(service, operation).output_shape.members)
        if not any(f'"{field}"' in text for field in fields):
            faults.append("stops at its first page")
    return faults


def test_each_call_that_is_written_out_fits_its_model():
    found = list(written_calls())
    assert len(found) > 80
    wrong = {}
    for place, how, operation, services, keywords, text in found:
        faults = [written_faults(service, operation, how, keywords, text) for service in services]
        if all(faults):
            wrong[f"{place} {operation}"] = min(faults, key=len)
    assert wrong == {}


def test_a_missing_argument_is_never_filled_in():
    assert fit_to_shape(input_shape("route53", "GetHostedZone"), {"HostedZoneId": "Z1"}) == {}
    shape = input_shape("logs", "PutSubscriptionFilter")
    assert fit_to_shape(shape, {}) == {"filterPattern": ""}  # it matches every line


@pytest.mark.parametrize(
    ("service", "operation", "arguments"),
    [
        ("ec2", "DescribeHosts", {"MaxResults": 1000}),
        ("route53", "GetHostedZone", {"Id": ""}),
        ("route53", "GetHostedZone", {}),
        ("ec2", "DescribeImageAttribute", {"ImageId": "ami-1", "Attribute": "permission"}),
    ],
)
def test_the_check_refuses_what_aws_refuses(service, operation, arguments):
    assert request_faults(service, operation, arguments)
