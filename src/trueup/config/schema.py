"""The whole of trueup.yaml.

`Config` joins the settings of the other modules in this package. `config/load.py` reads it, and
other code gets it as `project.config`.
"""

from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from trueup.config.decisions import DecisionSettings
from trueup.config.estate import EstateSettings
from trueup.config.governance import GovernanceSettings
from trueup.config.policy import AttributeSettings, PolicySettings
from trueup.config.service import ServiceSettings
from trueup.config.tags import TagSettings
from trueup.config.workspaces import WorkspaceSettings


class Config(
    GovernanceSettings,
    ServiceSettings,
    TagSettings,
    DecisionSettings,
    EstateSettings,
    AttributeSettings,
    PolicySettings,
    WorkspaceSettings,
):
    """Settings for trueup. Every key is optional."""

    version: int = Field(default=1, ge=1, le=1)
    """The version of this file's format."""

    _file: Path | None = PrivateAttr(default=None)

    @property
    def file(self) -> Path | None:
        return self._file

    def base(self, root: Path) -> Path:
        """The folder that paths in the file are relative to."""
        return self._file.parent if self._file else root


class _ListOrItem(GenerateJsonSchema):
    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        listed = super().tuple_schema(schema)
        return {"anyOf": [listed, listed["items"]]} if "items" in listed else listed


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_ListOrItem)
    return {"$schema": _ListOrItem.schema_dialect, **schema, "title": "trueup.yaml"}
