"""Remove or restore a child: `removal` or `restoration` builds the call, and `send` makes it."""

from trueup.aws.client import AwsClients, aws_errors
from trueup.aws.expressions import pick
from trueup.aws.rows.children import ApiCall
from trueup.aws.services import FAMILIES
from trueup.model.drift.finding import Child


def removal(child: Child) -> ApiCall:
    return FAMILIES[child.family].removal(child)


def restoration(child: Child) -> ApiCall:
    return FAMILIES[child.family].restoration(child)


def send(cloud: AwsClients, account: str, region: str | None, call: ApiCall) -> None:
    with aws_errors():
        client = cloud.client(account, call.service, region, write=True)
        arguments = call.arguments
        if call.first:
            read, taken = call.first
            fresh = pick(taken, getattr(client, read.operation)(**read.arguments)) or {}
            arguments = arguments | {name: v for name, v in fresh.items() if v is not None}
        made = getattr(client, call.operation)(**arguments)
        for step in call.then:
            getattr(client, step.operation)(**step.arguments | pick(step.from_made, made))
