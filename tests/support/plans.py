"""Small saved plans, laid out as `show -json` lays them out."""

import json

import trueup

SAME = object()


def resource(address, live, recorded=SAME, declared=SAME, code=(), **facts):
    """`code` names the attributes that the block sets. `facts` go into the planned change."""
    recorded = live if recorded is SAME else recorded
    declared = live if declared is SAME else declared
    if live is None or declared is None:
        action = "create" if live is None else "delete"
    else:
        action = "no-op" if declared == live and not facts.get("after_unknown") else "update"
    block = address.partition("[")[0]
    about = {"address": address, "mode": "managed", "type": block.split(".")[-2]}
    outer = {key: facts.pop(key) for key in ("previous_address", "deposed") if key in facts}
    drift_marks = facts.pop("drift_marks", {})
    moved = {"actions": ["update" if live else "delete"], "before": recorded, "after": live}
    planned = {"actions": [action], "before": live, "after": declared} | facts
    return {
        "drift": [about | {"change": moved | drift_marks}] if recorded != live else [],
        "change": about | outer | {"change": planned},
        "block": {"address": block, "expressions": {name: {"references": []} for name in code}},
    }


def drifted(address, declared, live, **facts):
    """The code and the state agree, and the cloud has moved."""
    return resource(address, live, declared, declared, code=declared, **facts)


def plan(*resources, **more):
    return {
        "format_version": "1.2",
        "resource_drift": [entry for one in resources for entry in one["drift"]],
        "resource_changes": [one["change"] for one in resources],
        "configuration": {"root_module": {"resources": [one["block"] for one in resources]}},
        **more,
    }


def scan_document(folder, document):
    file = folder / "plan.json"
    file.write_text(json.dumps(document))
    return trueup.scan_plan(file, folder)


def policy(*statements):
    listed = [{"Effect": "Allow", **statement} for statement in statements]
    return json.dumps({"Version": "2012-10-17", "Statement": listed})


def rule(port, *cidrs, **more):
    ports = {"protocol": "tcp", "from_port": port, "to_port": port}
    return ports | {"cidr_blocks": list(cidrs), "description": "", "self": False} | more


def opened_port(address="aws_security_group.api", **more):
    group = {"id": "sg-1", "ingress": [rule(443, "10.0.0.0/8")], **more}
    return drifted(address, group, group | {"ingress": [*group["ingress"], rule(22, "0.0.0.0/0")]})
