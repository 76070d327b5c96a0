"""What a revision runs and which key an alias names, as the emulator's API gives them."""

from dataclasses import replace

import pytest

from trueup.aws.client import AwsClients
from trueup.config.schema import Config
from trueup.diff.summary import summarise
from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Change
from trueup.sources.references import References

HERE = ("123456789012", "eu-west-1")


@pytest.fixture
def references(lab):
    return References(AwsClients(Config()))


def test_a_new_revision_is_told_by_its_images_and_what_else_it_changes(lab, references):
    def revision(**container):
        containers = [{"name": "app", "memory": 64, "image": "shop:v1"} | container]
        made = lab.client("ecs").register_task_definition(
            family="shop", containerDefinitions=containers
        )
        return made["taskDefinition"]["taskDefinitionArn"]

    first = revision()
    pointer = Change("task_definition", first, first, revision(image="shop:v2"))
    plain = references.with_deployment(*HERE, pointer)
    assert summarise([plain]) == "deployed shop:v2 in place of shop:v1, as revision shop:2"
    assert (plain.deployment.is_plain, plain.assessment) == (True, None)

    secret = [{"name": "PASSWORD", "value": "Planted"}]
    third = revision(image="stranger/miner", user="root", environment=secret)
    worse = references.with_deployment(*HERE, replace(pointer, live=third))
    assert worse.deployment.foreign_images == ("stranger/miner",)
    assert worse.deployment.other_edits == ("environment", "user")
    assert (worse.assessment.stake, "Planted" in repr(worse)) == (Stake.PRIVILEGE, False)

    assert references.with_deployment(*HERE, replace(pointer, live="shop:9")).deployment is None


def test_an_alias_leads_to_its_key(lab, references):
    kms = lab.client("kms")
    key = kms.create_key()["KeyMetadata"]
    kms.create_alias(AliasName="alias/disks", TargetKeyId=key["KeyId"])
    assert references.key_arn(*HERE, "alias/disks") == key["Arn"]
    assert references.key_arn(*HERE, "alias/none") is None
