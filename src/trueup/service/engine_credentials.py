"""`with_role` gives a project whose engines get one role, and none of the service's credentials."""

import os
import re
from dataclasses import replace

from trueup.aws.client import AwsClients, aws_errors
from trueup.config.schema import Config
from trueup.integrations.engine_secrets import FORGE_TOKENS
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import AwsAccess, Workspace
from trueup.project import Project
from trueup.store.service.health import watched
from trueup.terraform.hcl.outline import code_files

# The service's tokens open pull requests, so not even a forge's provider gets them.
_SERVICE_SECRETS = (*FORGE_TOKENS, "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY")
_OTHER_WAYS_IN = (
    *("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"),
    *("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    *("AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)
_PROVIDER = re.compile(rb'^provider\s+"aws"\s*\{.*?^\}', re.MULTILINE | re.DOTALL)
_ACCOUNT = re.compile(
    rb'role_arn\s*=\s*"arn:[\w-]+:iam::(\d{12}):|account_ids\s*=\s*\[\s*"(\d{12})"'
)


def with_role(project: Project, role: str | None) -> Project:
    """The same project, with engines that get only this role, if there is one."""
    cloud = AwsClients(project.config)

    def credentials(workspace: Workspace) -> dict[str, str]:
        withheld = {name: "" for name in _SERVICE_SECRETS if name not in workspace.env}
        return withheld | (
            _assumed(cloud, project.config, _arn(project, role, workspace)) if role else {}
        )

    return replace(project, credentials=credentials)


def stated_account(workspace: Workspace) -> str | None:
    """The account that the provider block spells out. Before a first plan, nothing else says."""
    for file in code_files(workspace.directory):
        for block in _PROVIDER.findall(file.read_bytes()):
            if found := _ACCOUNT.search(block):
                return (found[1] or found[2]).decode()
    return None


def _arn(project: Project, role: str, workspace: Workspace) -> str:
    if "{account_id}" not in role:
        return role
    with project.store.read() as connection:
        row = watched.get(connection, workspace.target)
    if account := (row and row.account) or stated_account(workspace):
        return role.replace("{account_id}", account)
    raise TrueupError(
        f"its account is not known, and {role} needs it; give its provider `allowed_account_ids`"
    )


def _assumed(cloud: AwsClients, config: Config, arn: str) -> dict[str, str]:
    ways = [*(entry for entry in config.accounts if f":{entry.id}:" in arn), config.organization]
    ids = [way.external_id for way in ways if way and way.external_id]
    external = {"ExternalId": ids[0]} if ids else {}
    with aws_errors():
        sts = cloud.client_by(AwsAccess(), "sts", os.environ.get("AWS_REGION"))
        keys = sts.assume_role(RoleArn=arn, RoleSessionName="trueup", **external)["Credentials"]
    return dict.fromkeys(_OTHER_WAYS_IN, "") | {
        "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
        "AWS_SESSION_TOKEN": keys["SessionToken"],
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }
