"""The IAM actions that the AWS provider takes to read each resource and data source.

Types are named as in code, and a data source as `data.TYPE`. Reads that give out data or
credentials are never `granted`, since a generated policy allows its reads on every resource.
"""

import json
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_suffix(".json")  # from tools/provider_reads.py
_GIVES_OUT_DATA = re.compile(
    r"s3:GetObject|ssm:GetParameter\w*|secretsmanager:GetSecretValue|dynamodb:GetItem"
    r"|cassandra:Select|cloudfront-keyvaluestore:(GetKey|ListKeys)|appsync:ListApiKeys"
    r"|ivs:GetStreamKey|glue:GetConnection|[\w-]+:GetAuthorizationToken"
)
_ONLY_ON_REQUEST = "ec2:GetPasswordData"  # for an instance with `get_password_data`


def granted(types: Collection[str]) -> set[str]:
    actions = {action for name in types for action in _table().get(name, "").split()}
    return {a for a in actions - {_ONLY_ON_REQUEST} if not _GIVES_OUT_DATA.fullmatch(a)}


def withheld(types: Collection[str]) -> dict[str, str]:
    """By type, the actions that the user must grant."""
    found = {
        name: " ".join(filter(_GIVES_OUT_DATA.fullmatch, _table().get(name, "").split()))
        for name in types
    }
    return {name: actions for name, actions in found.items() if actions}


def unknown(types: Collection[str]) -> set[str]:
    """Those of an AWS provider that the table lacks."""
    return {name for name in types if re.match(r"(data\.)?aws", name) and name not in _table()}


@cache
def _table() -> dict[str, str]:
    return dict(json.loads(TABLE.read_text()))
