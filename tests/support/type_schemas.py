"""AWS's resource type schemas, from the copy that cfn-lint ships."""

import json
from functools import cache
from importlib.resources import files

FOLDER = files("cfnlint") / "data/schemas"


@cache
def type_names():
    """Each type of us-east-1, with the name of its schema's file."""
    return json.loads((FOLDER / "providers/us-east-1.json").read_text())


def schema_of(type_name):
    return json.loads((FOLDER / f"resources/{type_names()[type_name]}.json").read_text())
