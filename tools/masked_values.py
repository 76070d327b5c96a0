"""List the values in plans and states that trueup masks though nothing marks them sensitive.

Usage: python -m tools.masked_values FILE...

It prints the values, so give it only files with no real secret. Read them to count the harmless.
"""

import json
import sys
from pathlib import Path

from trueup.diff.compare import Difference
from trueup.diff.mask import marked_strings, masked
from trueup.diff.normalise import document
from trueup.model.errors import TrueupError
from trueup.terraform.plan.document import read_plan
from trueup.terraform.plan.saved_file import read_plans


def as_plan(state):
    entries = [
        {
            "address": f"{block.get('module', '')}.{block['type']}.{block['name']}[{number}]",
            "mode": block["mode"],
            "type": block["type"],
            "values": instance["attributes"],
            "sensitive_values": {
                p[0]["value"]: True for p in instance.get("sensitive_attributes", ())
            },
        }
        for block in state["resources"]
        for number, instance in enumerate(block["instances"])
    ]
    return {"prior_state": {"values": {"root_module": {"resources": entries}}}}


def plans_in(file):
    try:
        return (
            [as_plan(json.loads(file.read_text()))]
            if file.suffix == ".tfstate"
            else read_plans(file)
        )
    except TrueupError:
        return []


def leaves(value, shown, path):
    """Each text, with whether it is masked."""
    if (inner := document(value)) is not None and document(shown) is not None:
        value, shown = inner, document(shown)
    if isinstance(value, dict | list):
        pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
        if isinstance(shown, dict | list):
            hidden = shown.values() if isinstance(shown, dict) else shown
        else:
            hidden = [shown] * len(pairs)
        for (key, item), counterpart in zip(pairs, hidden, strict=True):
            yield from leaves(item, counterpart, f"{path}.{key}")
    elif isinstance(value, str) and value:
        yield path, value, value != shown


def main(files):
    total = hidden = 0
    for plan in (read_plan(one) for file in files for one in plans_in(Path(file))):
        for resource in plan.resources:
            values = resource.values
            marked = {text for mark in resource.marks for text in marked_strings(values, mark)}
            for name, value in values.items():
                whole = Difference((name,), None, None, value, names=(name,))
                shown = masked(whole, resource.type, (), plan.secrets).live
                for path, text, is_masked in leaves(value, shown, f"{resource.type}.{name}"):
                    total += 1
                    if is_masked and text not in marked:
                        hidden += 1
                        print(f"{path} = {text[:100]!r}")
    print(f"{hidden} of {total} texts are masked with no mark")


if __name__ == "__main__":
    main(sys.argv[1:])
