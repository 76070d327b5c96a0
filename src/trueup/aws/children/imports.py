"""`child_import` gives the resource type, id and arguments by which Terraform imports a child."""

from dataclasses import dataclass
from typing import Any

from trueup.aws.services import FAMILIES, s3
from trueup.model.drift.finding import Child


@dataclass(frozen=True, slots=True)
class ImportBlock:
    resource_type: str
    import_id: str
    label: str


def child_import(child: Child) -> ImportBlock:
    family = FAMILIES[child.family]
    return ImportBlock(family.resource_type, family.import_id(child), child.label)


def bucket_settings(live: dict[str, Any]) -> dict[str, ImportBlock]:
    """By attribute, a bucket's settings that are resources of their own, unless at the default."""
    return {
        attribute: ImportBlock(types[0], live["id"], attribute.replace("_", " "))
        for attribute, types in s3.BUCKET.echoes.items()
        if s3.needs_import(attribute, live.get(attribute))
    }
