"""How many tagging calls a backfill makes, against one read and one write for each resource.

Run as `python -m benchmarks.tag_calls`. Every call to the emulator counts, verification too.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from trueup.aws.client import AwsClients
from trueup.config.schema import Config
from trueup.demo.lab import ACCOUNT, REGION, Lab, start_lab
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.estate.tags import TagManifest, TagOutcome, TagOwnership, TagResource
from trueup.store.database import Store
from trueup.tags import backfill
from trueup.tags.aws.api import TagApi
from trueup.tags.ledger.ledger import open_ledger
from trueup.tags.ledger.ownership_index import OwnershipIndex
from trueup.tags.repair import Repairer

# What is batched depends on the kind, so the first estate is mixed, and the rest are worst cases.
ESTATES = {
    "mixed": {"volume": 1000, "named topic": 920, "never-tagged topic": 60, "role": 20},
    "never tagged, outside EC2": {"never-tagged topic": 200},
    "IAM roles": {"role": 200},
}


class CountingCloud(AwsClients):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.calls: Counter[str] = Counter()

    def client(self, account: str, service: str, region: str | None, *, write: bool = False) -> Any:
        client = super().client(account, service, region, write=write)
        client.meta.events.register("request-created", self._count, unique_id="count")
        return client

    def _count(self, operation_name: str, **_: object) -> None:
        self.calls[operation_name] += 1


def makers(lab: Lab) -> Mapping[str, Callable[[str], str]]:
    ec2, sns, iam = map(lab.client, ("ec2", "sns", "iam"))
    volumes, named = f"arn:aws:ec2:{REGION}:{ACCOUNT}:volume/", [{"Key": "Name", "Value": "x"}]
    return {
        "volume": lambda _: (
            volumes + ec2.create_volume(Size=1, AvailabilityZone=f"{REGION}a")["VolumeId"]
        ),
        "named topic": lambda name: sns.create_topic(Name=name, Tags=named)["TopicArn"],
        "never-tagged topic": lambda name: sns.create_topic(Name=name)["TopicArn"],
        "role": lambda name: iam.create_role(RoleName=name, AssumeRolePolicyDocument="{}")["Role"][
            "Arn"
        ],
    }


def measure(arns: list[str], store: Store) -> Counter[str]:
    config = Config()
    resources = [TagResource(arn, ACCOUNT, REGION) for arn in arns]
    unmanaged = TagManifest("inventory", Tool.INVENTORY, now(), tuple(map(TagOwnership, resources)))
    cloud = CountingCloud(config)
    index = OwnershipIndex([unmanaged], config.tags.max_age)
    repairer = Repairer(TagApi(cloud), open_ledger(config, store), config.tags, index)
    requests = backfill.GivenTags({"cost_center": "42"}).requests(config.tags, resources)
    outcomes = Counter(result.outcome for result in backfill.apply(repairer, requests))
    assert outcomes == {TagOutcome.WRITTEN: len(arns)}, outcomes
    return cloud.calls


def main() -> None:
    with start_lab() as lab, tempfile.TemporaryDirectory() as folder:
        settings = lab.env
        os.environ.clear()
        os.environ.update(settings)
        make = makers(lab)
        for number, (title, kinds) in enumerate(ESTATES.items()):
            listed = [kind for kind, count in kinds.items() for _ in range(count)]
            arns = [make[kind](f"r{number}-{n}") for n, kind in enumerate(listed)]
            with Store(f"sqlite:///{Path(folder) / 'store.db'}") as store:
                calls = measure(arns, store)
            ratio = 2 * len(arns) / calls.total()
            print(f"{title}: {len(arns)} resources, {calls.total()} calls, {ratio:.1f} times fewer")
            print("  " + ", ".join(f"{count} {name}" for name, count in calls.most_common()))


if __name__ == "__main__":
    main()
