"""`expected` covers what an autoscaler, a deployment or a controller would do, and no more."""

import pytest

from tests.support.plans import drifted, resource, rule

PRODUCTION = {"tags": {"env": "prod"}}


def group(name, account="111122223333"):
    return f"arn:aws:elasticloadbalancing:eu-west-1:{account}:targetgroup/{name}/0a1b"


def listener(was, now):
    sides = ({"default_action": [{"type": "forward", "target_group_arn": g}]} for g in (was, now))
    return drifted("aws_lb_listener.a", *sides)


def statuses(findings):
    return [finding["status"] for finding in findings]


@pytest.mark.parametrize(
    ("size", "more", "status"),
    [(5, {}, "expected"), (6, {}, "open"), (0, {}, "expected"), (0, PRODUCTION, "open")],
)
def test_a_size(findings_in, size, more, status):
    def nodes(desired):
        return {"scaling_config": [{"min_size": 0, "max_size": 5, "desired_size": desired}]} | more

    assert statuses(findings_in(drifted("aws_eks_node_group.a", nodes(2), nodes(size)))) == [status]


@pytest.mark.parametrize(("count", "status"), [(4, "expected"), (1, "open"), (40, "open")])
def test_a_services_bounds_are_those_of_its_scaling_target(findings_in, count, status):
    service = {"name": "web", "cluster": "arn:aws:ecs:eu-west-1:1:cluster/main", "desired_count": 2}
    target = {"resource_id": "service/main/web", "min_capacity": 2, "max_capacity": 9}
    found = findings_in(
        drifted("aws_ecs_service.a", service, service | {"desired_count": count}),
        resource("aws_appautoscaling_target.a", target),
    )
    assert statuses(found) == [status]


@pytest.mark.parametrize(
    ("now", "managed", "status"),
    [
        (group("web-green"), ["web-blue", "web-green"], "expected"),
        (group("web-green"), ["web-blue"], "open"),
        (group("admin"), ["web-blue", "admin"], "open"),
        (group("web-green", "444455556666"), [], "open"),
    ],
)
def test_a_listener(findings_in, now, managed, status):
    groups = (resource(f"aws_lb_target_group.{name}", {"arn": group(name)}) for name in managed)
    assert statuses(findings_in(listener(group("web-blue"), now), *groups)) == [status]


def test_a_pair_that_codedeploy_shifts_between(findings_in):
    pair = {"load_balancer_info": [{"target_group": [{"name": "left"}, {"name": "right"}]}]}
    shifted = listener(group("left"), group("right"))
    assert statuses(findings_in(shifted)) == ["open"]
    deployments = resource("aws_codedeploy_deployment_group.a", pair)
    assert statuses(findings_in(shifted, deployments)) == ["expected"]


@pytest.mark.parametrize(
    ("added", "status"),
    [
        (rule(31443, "0.0.0.0/0"), "expected"),
        (rule(3, "0.0.0.0/0", protocol="icmp", to_port=4), "expected"),
        (rule(5432, "10.0.0.0/16"), "expected"),
        (rule(5432, "0.0.0.0/0"), "open"),
        (rule(5432, "8.8.0.0/16"), "open"),
        (rule(80, "0.0.0.0/1", to_port=32000), "open"),
    ],
)
def test_a_controllers_description(findings_in, added, status):
    added |= {"description": "kubernetes.io/rule/nlb/client=a"}
    found = findings_in(drifted("aws_security_group.a", {"ingress": []}, {"ingress": [added]}))
    assert statuses(found) == [status]
