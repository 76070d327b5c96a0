"""The rules that EMR adds to the groups that a cluster is given, and leaves there when it ends."""

from collections.abc import Iterator
from itertools import islice, product

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition
from trueup.aws.rows.children import ReadApi, Values, first
from trueup.diff.network_rules import protocol_name, source_of
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child

_NEWEST_CLUSTERS = 50  # each takes a call, and EMR lists those that ended for two months
_BETWEEN_NODES = ("ingress tcp 0 65535", "ingress udp 0 65535", "ingress icmp -1 -1")
_FROM_SERVICE = "ingress tcp 8443 8443"
_ON_SERVICE = ("ingress tcp 9443 9443", "egress tcp 8443 8443")
_GROUPS = ("EmrManagedMasterSecurityGroup", "EmrManagedSlaveSecurityGroup")


def _traffic(rule: Values) -> str:
    ports = f"{rule.get('from_port', 0)} {rule.get('to_port', 0)}"
    return f"{rule['direction']} {protocol_name(rule['protocol'])} {ports}"


def _has_shape(child: Child) -> bool:
    is_from_group = bool(pick("security_groups", child.value))  # a masked rule is a text
    return is_from_group and _traffic(child.value) in (*_BETWEEN_NODES, _FROM_SERVICE, *_ON_SERVICE)


def _subject(child: Child) -> str:
    return f"{child.parent} {_traffic(child.value)} {source_of(child.value)}"


def _rules(primary: str | None, core: str | None, service: str | None) -> Iterator[str]:
    nodes = [group for group in (primary, core) if group]
    for group, traffic, source in product(nodes, _BETWEEN_NODES, nodes):
        yield f"{group} {traffic} {source}"
    if service:
        for group in nodes:
            yield f"{group} {_FROM_SERVICE} {service}"
            yield from (f"{service} {traffic} {group}" for traffic in _ON_SERVICE)


def _declared(cluster: Values) -> Iterator[str]:
    for given in as_list(cluster.get("ec2_attributes")):
        yield from _rules(
            given.get("emr_managed_master_security_group"),
            given.get("emr_managed_slave_security_group"),
            given.get("service_access_security_group"),
        )


def _of_live_clusters(api: ReadApi) -> set[str]:
    ids = (one["Id"] for page in api.pages("emr", "list_clusters") for one in page["Clusters"])
    rules: set[str] = set()
    for cluster in islice(ids, _NEWEST_CLUSTERS):
        described = first(api, "emr", "describe_cluster", ClusterId=cluster)
        given = pick("Cluster.Ec2InstanceAttributes", described) or {}
        primary, core = (given.get(name) for name in _GROUPS)
        rules.update(_rules(primary, core, given.get("ServiceAccessSecurityGroup")))
    return rules


EMR_RULES = Addition(
    "emr",
    "EMR, for a cluster that uses the group",
    has_shape=_has_shape,
    declared_by={"aws_emr_cluster": _declared},
    subject=_subject,
    is_in_use=lambda api, child: _subject(child) in api.once_for_region(_of_live_clusters),
    actions=("elasticmapreduce:DescribeCluster", "elasticmapreduce:ListClusters"),
)
