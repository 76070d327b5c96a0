"""A botocore plugin that logs each AWS call that trueup makes, in this process or a child.

It also refuses a request that breaks a limit in the call's model. botocore and the emulators let
most of those through, and AWS does not.
"""

import os
import sys
from pathlib import Path

LOG = "OWN_CALLS_LOG"


def initialize_client_plugin(client):
    if "trueup.aws.client" in _callers():  # a test's own clients are made elsewhere
        client.meta.events.register("before-call", _log)
        client.meta.events.register("before-parameter-build", _refuse_bad_request)


def broken_limits(value, shape, path=""):
    """What botocore's own validation leaves out: maximums, enums and empty required names."""
    limits = shape.metadata
    size = len(value) if isinstance(value, str | list | dict) else value
    if "max" in limits and isinstance(size, int | float) and size > limits["max"]:
        yield f"{path} is over {limits['max']}"
    if "enum" in limits and value not in limits["enum"]:
        yield f"{path} cannot be {value}"
    if shape.type_name == "list" and isinstance(value, list | tuple):
        for item in value:
            yield from broken_limits(item, shape.member, path)
    elif shape.type_name == "structure" and isinstance(value, dict):
        for name in value.keys() & shape.members.keys():
            is_name = name.lower().endswith(("id", "arn", "name", "identifier", "url", "bucket"))
            if value[name] == "" and is_name and name in shape.required_members:
                yield f"{path}.{name} is empty"
            yield from broken_limits(value[name], shape.members[name], f"{path}.{name}")


def _refuse_bad_request(params, model, **_):
    if model.input_shape:
        faults = list(broken_limits(params, model.input_shape, model.name))
        assert not faults, f"AWS would refuse this request: {faults}"


def _callers():
    frame, modules = sys._getframe(), set()
    while frame:
        modules.add(frame.f_globals.get("__name__", ""))
        frame = frame.f_back
    return modules


def _log(model, **_):
    service = model.service_model.signing_name
    callers = sorted(name for name in _callers() if name.startswith("trueup."))
    if callers:  # or else a test has borrowed the client
        with Path(os.environ[LOG]).open("a") as log:
            log.write(f"{service} {model.name} {','.join(callers)}\n")
