"""The calls that trueup makes to Jira, PagerDuty and Slack, described in OpenAPI's form.

A clone lacks the vendors' own descriptions, so these short ones restate the fields that matter.
With `VENDOR_SPECS` set to a folder, `published` reads the vendors' own from there.
"""

import json
import os
from pathlib import Path

import pytest

TEXT, FLAG, ANY_OBJECT = {"type": "string"}, {"type": "boolean"}, {"type": "object"}


def published(name):
    if not (folder := os.environ.get("VENDOR_SPECS")):
        pytest.skip("VENDOR_SPECS names no folder with the vendors' descriptions")
    return json.loads(Path(folder, f"{name}.json").read_text())


def restated(name):
    return {"components": {}, "paths": _PATHS[name]}


def _only(*required, **fields):
    closed = {"type": "object", "properties": fields, "additionalProperties": False}
    return closed | ({"required": list(required)} if required else {})


def _list_of(schema):
    return {"type": "array", "items": schema}


def _operation(status, answer, query=(), body=None):
    def content(schema):
        return {"content": {"application/json": {"schema": schema}}}

    return {
        "parameters": [{"name": name, "in": "query"} for name in query],
        "requestBody": body and content(body),
        "responses": {str(status): content(answer)},
    }


_ISSUE = _only(id=TEXT, key=TEXT, self=TEXT, fields=ANY_OBJECT)
_ISSUES = _only(issues=_list_of(_ISSUE), nextPageToken=TEXT, isLast=FLAG)
_EVENT = _only(
    "routing_key",
    "event_action",
    routing_key=TEXT,
    event_action={"enum": ["trigger", "acknowledge", "resolve"]},
    dedup_key=TEXT,
    links=_list_of(_only("href", href=TEXT, text=TEXT)),
    payload=_only(
        "summary",
        "severity",
        "source",
        summary=TEXT,
        severity={"enum": ["critical", "error", "warning", "info"]},
        source=TEXT,
        custom_details=ANY_OBJECT,
    ),
)
_ACCEPTED = _only("status", status=TEXT, message=TEXT, dedup_key=TEXT)
_MESSAGE = {"text": TEXT, "parse": TEXT}
_MESSAGE |= dict.fromkeys(("mrkdwn", "link_names", "unfurl_links", "unfurl_media"), FLAG)

_PATHS = {
    "jira": {
        "/rest/api/3/search/jql": {
            "get": _operation(200, _ISSUES, query=("jql", "fields", "nextPageToken"))
        },
        "/rest/api/3/issue": {"post": _operation(201, _ISSUE, body=_only(fields=ANY_OBJECT))},
        "/rest/api/3/issue/{issueIdOrKey}": {"get": _operation(200, _ISSUE, query=("fields",))},
        "/rest/api/3/serverInfo": {
            "get": _operation(200, _only(baseUrl=TEXT, deploymentType=TEXT))
        },
    },
    "pagerduty": {"/enqueue": {"post": _operation(202, _ACCEPTED, body=_EVENT)}},
    "slack": {
        "/chat.postMessage": {
            "post": {"parameters": [{"name": name} | kind for name, kind in _MESSAGE.items()]}
        }
    },
}
