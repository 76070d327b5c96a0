"""A zone's records, its query log, and the VPCs that may join it."""

import re
from collections.abc import Iterable, Iterator

from trueup.aws.expressions import pick, tail
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, Values, declared_by_attributes
from trueup.aws.services.route53.external_dns import Record, kept_records
from trueup.model.drift.finding import Child, Risk
from trueup.model.text import join_truncated

_ZONE = Link("HostedZoneId", "zone_id", spelled="tail(zone_id)")
_ROUTING = {
    "weighted_routing_policy": "{weight: Weight}",
    "latency_routing_policy": "{region: Region}",
    "failover_routing_policy": "{type: Failover}",
    "geolocation_routing_policy": "GeoLocation.{continent: ContinentCode, country: CountryCode,"
    " subdivision: SubdivisionCode}",
    "cidr_routing_policy": "CidrRoutingConfig",
    "multivalue_answer_routing_policy": "MultiValueAnswer",
    "alias": "AliasTarget.{name: match(DNSName, '(.*?)[.]?$'), zone_id: HostedZoneId,"
    " evaluate_target_health: EvaluateTargetHealth}",
}
_CHANGE = "{{ChangeBatch: {{Changes: [{{Action: '{}', ResourceRecordSet: @}}]}}}}"


def _plain(name: str) -> str:
    """Route 53 writes `*` and other signs in octal, and ends a name with a dot."""
    unescaped = re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), name)
    return unescaped.lower().removesuffix(".")


def _key(name: str, kind: str, identifier: str | None) -> str:
    return " ".join(filter(None, (_plain(name), kind.upper(), identifier)))


class _Records(ApiFamily):
    """A stack may name a zone where others give its id, so a record is claimed under both."""

    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        answers = api.pages("route53", "list_resource_record_sets", HostedZoneId=parent)
        records = [record for page in answers for record in page["ResourceRecordSets"]]
        zone = next((_plain(r["Name"]) for r in records if r["Type"] == "SOA"), "")
        marked = kept_records([_record(record) for record in records])
        return (
            record
            | {"Zone": zone, "IsKept": _record(record) in marked or _is_kept(record, zone) or None}
            for record in records
        )

    def child(self, parent: str, attribute: str, item: Values) -> Child:
        key = _key(item["Name"], item["Type"], item.get("SetIdentifier"))
        values = pick("ResourceRecords[].Value || [AliasTarget.DNSName]", item)
        label = f"record {key}: {join_truncated(map(str, values))}"
        return Child(self.name, parent, key, attribute, item, label, risk=self.risk)

    def quotes(self, child: Child) -> list[str]:
        return child.key.split()[:2]

    def _declared(self, values: Values) -> Iterator[tuple[str, str]]:
        name = values.get("fqdn") or values.get("name")
        zone = pick("zone_id || hosted_zone_id || hosted_zone_name", values)
        if name and zone and values.get("type"):
            key = _key(name, values["type"], values.get("set_identifier"))
            yield tail(zone).removesuffix("."), key


def _record(listed: Values) -> Record:
    values = tuple(one["Value"] for one in listed.get("ResourceRecords", ()))
    kind = listed["Type"].lower()
    is_alias = "AliasTarget" in listed
    return Record(_plain(listed["Name"]), kind, listed.get("SetIdentifier"), is_alias, values)


def _of_amplify(association: Values) -> Iterator[tuple[str, str]]:
    """Amplify writes its sub-domains' records into whichever zone holds the domain."""
    labels = str(association.get("domain_name")).split(".")
    for prefix in pick("sub_domain[].not_null(prefix, '')", association) or ():
        name = ".".join(filter(None, (prefix, *labels)))
        for start in range(len(labels) - 1):
            yield ".".join(labels[start:]), _key(name, "CNAME" if prefix else "A", None)


def _is_kept(record: Values, zone: str) -> bool:
    """Whether AWS or a certificate's issuer writes this record."""
    name = _plain(record["Name"])
    first_value = pick("ResourceRecords[0].Value", record) or ""
    is_validation = name.startswith("_") and record["Type"] == "CNAME"
    return (
        (name == zone and record["Type"] in ("SOA", "NS"))
        or "TrafficPolicyInstanceId" in record
        or (is_validation and _plain(first_value).endswith(".acm-validations.aws"))
        or (name.startswith("_acme-challenge.") and _is_a_challenge(record))
    )


def _is_a_challenge(record: Values) -> bool:
    """An issuer's client writes digests there, and nothing else."""
    values = pick("Type == 'TXT' && ResourceRecords[].Value", record)
    return bool(values) and all(re.fullmatch(r'"[\w-]{43}"', value) for value in values)


def _record_arguments(record: Values) -> Values:
    values = pick("ResourceRecords[].Value", record)
    if values and record["Type"] in ("TXT", "SPF"):  # the provider adds the outer quotes
        values = [value.removeprefix('"').removesuffix('"') for value in values]
    return {
        "name": _plain(record["Name"]),
        "type": record["Type"],
        "ttl": record.get("TTL") if values else None,
        "records": values,
        "set_identifier": record.get("SetIdentifier"),
        "health_check_id": record.get("HealthCheckId"),
        **{name: pick(expression, record) for name, expression in _ROUTING.items()},
    }


RECORD = _Records(
    "dns_record",
    risk=Risk.TRAFFIC,
    service="route53",
    resource_type="aws_route53_record",
    parent=_ZONE,
    reads=(Read("ListResourceRecordSets"),),
    key=fields("Name Type SetIdentifier"),
    declared_on="Zone",
    built_in="IsKept",
    also_declared_by={
        "aws_route53_records_exclusive": declared_by_attributes("zone_id"),
        "aws_amplify_domain_association": _of_amplify,
    },
    cloudformation={
        "AWS::Route53::RecordSet": "@",
        "AWS::Route53::RecordSetGroup": "record_sets",
        "Custom::CrossAccountZoneDelegation": "{name: delegated_zone_name, type: 'NS',"
        " zone_id: parent_zone_id || parent_zone_name}",
    },
    label="record",
    remove=Call("ChangeResourceRecordSets", _CHANGE.format("DELETE")),
    restore=Call("ChangeResourceRecordSets", _CHANGE.format("CREATE")),
    written=_record_arguments,
    imported_as="{parent}_{match(key, '^[^ ]+')}_{join('_', [Type, SetIdentifier] | [?@])}",
    read_only="IsKept Zone",
)
QUERY_LOG = ApiFamily(
    "query_log",
    risk=Risk.MINOR,
    service="route53",
    resource_type="aws_route53_query_log",
    parent=_ZONE,
    reads=(Read("ListQueryLoggingConfigs", "QueryLoggingConfigs", given="{HostedZoneId: `null`}"),),
    where="HostedZoneId == parent && @",
    cloudformation={"AWS::Route53::HostedZone": "query_logging_config && {zone_id: id}"},
    label="queries logged to {CloudWatchLogsLogGroupArn}",
    remove=Call("DeleteQueryLoggingConfig"),
    restore=Call("CreateQueryLoggingConfig"),
    written={"cloudwatch_log_group_arn": "CloudWatchLogsLogGroupArn"},
    imported_as="{Id}",
    protection="'keeps query logs'",
    new_ids="Id",
)
VPC_AUTHORIZATION = ApiFamily(
    "zone_invitation",
    risk=Risk.ACCESS,
    service="route53",
    resource_type="aws_route53_vpc_association_authorization",
    parent=_ZONE,
    reads=(
        Read(
            "GetHostedZone",
            'HostedZone.Config.PrivateZone && `{"Private": true}` || `[]`',
            given="{Id: parent}",
        ),
        Read("ListVPCAssociationAuthorizations", "VPCs"),
    ),
    key={"vpc_id": "VPCId"},
    label="leave for {VPCId}, of another account, to join the zone",
    remove=Call("DeleteVPCAssociationAuthorization", "{VPC: @}"),
    restore=Call("CreateVPCAssociationAuthorization", "{VPC: @}"),
    written={"vpc_id": "VPCId", "vpc_region": "VPCRegion"},
    imported_as="{parent}:{VPCId}",
    read_only="Private",
)
