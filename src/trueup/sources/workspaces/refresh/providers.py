"""Choose the program that reads a state's resources, and the environment that it runs in.

A state names its providers, and not their versions or settings. `ProviderCatalog.schema_for` picks
the release that fits the state best. `aws_settings` and `other_environment` configure it.

Anyone who can write a state can name any provider in it, and a provider is a program. So one is
fetched only from a default registry, under its maker's own name, and only if this environment has
credentials for it.
"""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from trueup.aws.client import AccountCredentials
from trueup.integrations.engine_secrets import inherited_environment, tokens_of_providers
from trueup.integrations.process import stopped_by
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.providers import provider_of
from trueup.terraform.provider import install
from trueup.terraform.provider.install import InstalledProvider
from trueup.terraform.provider.schema import ProviderSchema
from trueup.terraform.states.document import Instance

_AZURE = r"ARM_(SUBSCRIPTION_ID|TENANT_ID|CLIENT_ID)"
_GOOGLE = r"GOOGLE_(CREDENTIALS|APPLICATION_CREDENTIALS|OAUTH_ACCESS_TOKEN|(CLOUD_)?PROJECT)"
_KUBERNETES = r"KUBE_(CONFIG_PATHS?|HOST)"
# The variables that show a provider to be set up. Without them several would try localhost.
_CONFIGURED_BY = {
    "hashicorp/azurerm": _AZURE,
    "hashicorp/azuread": _AZURE,
    "azure/azapi": _AZURE,
    "hashicorp/google": _GOOGLE,
    "hashicorp/google-beta": _GOOGLE,
    "hashicorp/kubernetes": _KUBERNETES,
    "hashicorp/helm": _KUBERNETES,
    "hashicorp/vault": "VAULT_ADDR",
    "integrations/github": "GITHUB_(TOKEN|APP_ID)",
    "hashicorp/github": "GITHUB_(TOKEN|APP_ID)",
    "gitlabhq/gitlab": "GITLAB_TOKEN",
    "cyrilgdn/postgresql": "PGHOST",
    "datadog/datadog": "(DD|DATADOG)_API_KEY",
}
_CREDENTIAL = r"_\w*(TOKEN|KEY|SECRET|PASSWORD|CREDENTIALS)\w*"
_OF_THE_ENGINE = ("TF_LOG", "TF_REATTACH", "TF_TOKEN_", "TF_VAR_", "TF_ENCRYPTION")
_SIGN_IN = re.compile(
    r"AWS_((DEFAULT_)?(PROFILE|REGION)|ACCESS_KEY.*|SECRET_.*|SE\w+_TOKEN|ROLE_.*|WEB_IDENTITY_.*)"
)
_NEWEST = ">= 0.0.1"
_RETRIES = 8  # the provider's own 25 would wait for over an hour on an endpoint that is down


class ProviderCatalog:
    """For one scan. Safe to share between threads."""

    def __init__(self, root: Path, engine: Tool | None, may_fetch: bool = True) -> None:
        self._root = root
        self._engine = engine
        self._may_fetch = may_fetch
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._installed: dict[str, list[InstalledProvider]] = {}
        self._schemas: dict[Path, ProviderSchema] = {}
        self._fetched: dict[tuple[str, str], str] = {}  # by source and versions: why it failed

    def schema_for(
        self, source: str, instances: Sequence[Instance], module: Path | None = None
    ) -> ProviderSchema:
        """The release that a root module's lock file pins, or else the one that fits these best.

        Raises TrueupError if there is none, and none can be fetched.
        """
        samples = list({(i.type, i.schema_version): i for i in instances}.values())
        with self._lock:
            if module and (pinned := install.pinned(source, module, self._releases(source))):
                return self._schema(pinned)
            best = self._best(source, samples)
            # The newest release may itself turn out to be too new, so this can take two turns.
            while (versions := _better(best, samples)) and (source, versions) not in self._fetched:
                self._fetched[source, versions] = self._fetch(source, versions)
                del self._installed[source]
                best = self._best(source, samples)
        if best is None:
            why = self._fetched[source, _NEWEST] or "`init` left none in the plugin cache"
            raise TrueupError(f"the provider {source} is not on this machine, and {why}")
        return best

    def close(self) -> None:
        """Interrupt a download."""
        self._ended.set()

    def _best(self, source: str, samples: Sequence[Instance]) -> ProviderSchema | None:
        # A major release renames attributes and changes their form, which would look like drift.
        newest_of_each_major = {one.version[0]: one for one in reversed(self._releases(source))}
        best: tuple[tuple[int, int], ProviderSchema] | None = None
        for schema in map(self._schema, sorted(newest_of_each_major.values(), reverse=True)):
            misfit = _misfit(schema, samples)
            if best is None or misfit < best[0]:
                best = (misfit, schema)
            if misfit == (0, 0):
                break
        return best[1] if best else None

    def _releases(self, source: str) -> list[InstalledProvider]:
        if source not in self._installed:
            self._installed[source] = install.installed(source, self._root)
        return self._installed[source]

    def _schema(self, release: InstalledProvider) -> ProviderSchema:
        if release.program not in self._schemas:
            self._schemas[release.program] = ProviderSchema(release.program, release.version_text)
        return self._schemas[release.program]

    def _fetch(self, source: str, versions: str) -> str:
        namespace, _, name = source.partition("/")
        if source not in _CONFIGURED_BY and namespace not in ("hashicorp", name):
            return "trueup fetches only a vendor's own; put it into the plugin cache"
        if not self._may_fetch:
            return "this scan fetches none"
        try:
            with stopped_by(self._ended):
                install.fetch(source, versions, self._root, self._engine)
        except TrueupError as error:
            return str(error)
        return ""


def _better(schema: ProviderSchema | None, samples: Sequence[Instance]) -> str | None:
    """The constraint on a release that would fit them better, if one is needed."""
    if schema is None or any(map(schema.why_unreadable, samples)):
        return _NEWEST
    if any(schema.unknown_attributes(sample) for sample in samples):
        return _NEWEST
    for sample in samples:
        markers = schema.of(sample.type).names.intersection(
            provider_of(sample.type).upgrade_markers
        )
        if markers - sample.attributes.keys():
            return f"< {schema.version.partition('.')[0]}.0.0"
    return None


def _misfit(schema: ProviderSchema, samples: Sequence[Instance]) -> tuple[int, int]:
    """How many of them a release cannot read, and how many attributes only one side has."""
    readable = [sample for sample in samples if not schema.why_unreadable(sample)]
    odd = sum(len(schema.of(s.type).names ^ s.attributes.keys()) for s in readable)
    return len(samples) - len(readable), odd


def aws_settings(credentials: AccountCredentials, account: str, region: str) -> dict[str, Any]:
    """The provider asks STS who it is, and refuses to go on in any other account."""
    has_endpoint = any(os.environ.get(name) for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"))
    return {
        "access_key": credentials.access_key,
        "secret_key": credentials.secret_key,
        "token": credentials.token,
        "region": region,
        "allowed_account_ids": [account],
        "max_retries": _RETRIES,
        "retry_mode": "adaptive",
        "s3_use_path_style": has_endpoint,
    }


def aws_environment(credentials: AccountCredentials) -> dict[str, str]:
    """Without any other way to sign in. A profile stays for its endpoints and certificates."""
    env = inherited_environment().items()
    kept = {n: v for n, v in env if not (n.startswith(_OF_THE_ENGINE) or _SIGN_IN.fullmatch(n))}
    return kept | credentials.shared_settings


def other_environment(source: str, own: Mapping[str, str]) -> dict[str, str] | None:
    """For a provider besides AWS's. None if no variable configures it. `own` is a workspace's."""
    name = source.rpartition("/")[2]
    env = inherited_environment(tokens_of_providers([name])) | dict(own)
    env = {n: value for n, value in env.items() if not n.startswith((*_OF_THE_ENGINE, "AWS_"))}
    wanted = _CONFIGURED_BY.get(source) or name.upper().replace("-", "_") + _CREDENTIAL
    is_configured = any(value and re.fullmatch(wanted, n) for n, value in env.items())
    return env if is_configured else None
