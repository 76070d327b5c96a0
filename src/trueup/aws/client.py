"""Clients for an AWS account, handed out only once the identity is known to be that account.

Ask `AwsClients.client` for an account, a service and a region, and make the call inside
`aws_errors()`. With `write=True` the client uses the account's write role, if config names one.
"""

import math
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import botocore.session
from botocore.config import Config as ClientConfig
from botocore.credentials import AssumeRoleCredentialFetcher, DeferredRefreshableCredentials
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    EndpointConnectionError,
    SSOError,
    TokenRetrievalError,
)
from botocore.parsers import ResponseParserError
from cachetools import LRUCache, TTLCache

from trueup.aws.models import BUILDING, loader
from trueup.aws.responses import is_aws_response
from trueup.config.estate import AccountAccess
from trueup.config.schema import Config
from trueup.integrations.rate_limit import RateLimiter
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import COMMERCIAL, Partition, partition_of
from trueup.model.estate.workspace import AwsAccess

NO_ENDPOINT = "NoEndpoint"
_ATTEMPTS = 5
_FOREIGN = "the endpoint's answer is not one that AWS gives"
_NOT_IMPLEMENTED = "NotImplemented"
_UNSUPPORTED = (_NOT_IMPLEMENTED, "InvalidAction", "UnknownOperationException")
_SHARED_FILES = {
    "AWS_CONFIG_FILE": "config_file",
    "AWS_SHARED_CREDENTIALS_FILE": "credentials_file",
}
_CLIENTS_KEPT = 256  # so that memory does not grow with the size of the organisation
_SECONDS_TO_KEEP_A_REFUSAL = 60


class AwsError(TrueupError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code

    @property
    def unsupported(self) -> bool:
        """Whether the endpoint, an emulator as a rule, does not have this call."""
        return self.code in _UNSUPPORTED


@contextmanager
def aws_errors() -> Iterator[None]:
    """Turn boto's errors into an AwsError that names the call."""
    try:
        yield
    except ClientError as error:
        detail = error.response.get("Error", {})
        code = str(detail.get("Code", ""))
        raise AwsError(f"{error.operation_name}: {code}: {detail.get('Message')}", code) from None
    except EndpointConnectionError as error:
        raise AwsError(str(error), NO_ENDPOINT) from None
    except BotoCoreError as error:
        raise AwsError(str(error)) from None
    except ResponseParserError:
        raise AwsError(_FOREIGN) from None


@dataclass(frozen=True, slots=True)
class _Identity:
    session: Any
    account: str
    partition: Partition
    access: AwsAccess


@dataclass(frozen=True, slots=True)
class AccountCredentials:
    """For another program to read one account with. They last ten more minutes at least."""

    access_key: str
    secret_key: str = field(repr=False)
    token: str | None = field(repr=False)
    shared_settings: dict[str, str]  # the variables that name their profile and its files


class AwsClients:
    """Clients by account, for any thread. A slow or refusing account holds up no other."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._listed = {entry.id: entry for entry in config.accounts if entry.id}
        self._lock = threading.Lock()
        self._ways = dict.fromkeys(
            [
                *(AwsAccess(profile=entry.profile) for entry in config.accounts if not entry.id),
                AwsAccess(),
            ]
        )
        self._opening: defaultdict[AwsAccess, threading.Lock] = defaultdict(threading.Lock)
        self._identities: dict[AwsAccess, _Identity] = {}
        self._refusals: TTLCache[AwsAccess, AwsError] = TTLCache(
            math.inf, _SECONDS_TO_KEEP_A_REFUSAL
        )
        self._reached: dict[tuple[str, bool], _Identity] = {}
        self._clients: LRUCache[tuple[object, ...], Any] = LRUCache(_CLIENTS_KEPT)
        self._partitions = dict.fromkeys(map(partition_of, config.named_places))
        rate = config.account_limits.calls_per_second
        self._limiters: defaultdict[str, RateLimiter] = defaultdict(lambda: RateLimiter(rate))

    def offer(self, access: AwsAccess) -> None:
        """Add a way in that a workspace uses. It is tried when an account is asked for."""
        with self._lock:
            self._ways[access] = None

    def expect(self, region: str | None) -> None:
        """Code uses this region, so credentials that name none are tried in its partition."""
        with self._lock:
            if region and partition_of(region) not in self._partitions:
                self._partitions[partition_of(region)] = None
                self._refusals.clear()

    def partition(self, account: str) -> Partition:
        return self._reach(account, write=False).partition

    def client(self, account: str, service: str, region: str | None, *, write: bool = False) -> Any:
        self.expect(region)
        return self._client(self._reach(account, write), service, region)

    def client_by(self, access: AwsAccess, service: str, region: str | None = None) -> Any:
        """A client for whichever account the way in leads to."""
        self.expect(region)
        return self._client(self._open(access), service, region)

    def client_at(
        self, access: AwsAccess, service: str, region: str | None, endpoint: str | None
    ) -> Any:
        """A client for a state's backend. That may not be AWS, so STS is not asked who it is."""
        key = (access, service, region, endpoint)
        with BUILDING:
            if key not in self._clients:
                with aws_errors():
                    session = _session(access, partition_of(region))
                    try:
                        client = _new_client(session, service, region, endpoint_url=endpoint)
                    except ValueError:
                        raise AwsError(f"the backend's endpoint for {service} is no URL") from None
                self._clients[key] = client
            return self._clients[key]

    def account_of(self, access: AwsAccess) -> str:
        return self._open(access).account

    def verify(self, account: str) -> str | None:
        """Raise unless some credentials lead to the account. Gives their default region."""
        region: str | None = self._reach(account, write=False).session.region_name
        return region

    def credentials(self, account: str) -> AccountCredentials:
        """Those that `client` reads the account with."""
        identity = self._reach(account, write=False)
        with aws_errors():
            keys = identity.session.core.get_credentials().get_frozen_credentials()
        shared = {name: value for name, value in identity.access.env if name in _SHARED_FILES}
        if profile := _profile(identity.access) or os.environ.get("AWS_PROFILE"):
            shared["AWS_PROFILE"] = profile
        return AccountCredentials(keys.access_key, keys.secret_key, keys.token, shared)

    def _client(self, identity: _Identity, service: str, region: str | None) -> Any:
        key = (id(identity), service, region or identity.partition.home_of(service))
        with BUILDING:
            if key not in self._clients:
                with aws_errors():
                    client = _new_client(identity.session, service, key[2])
                client.meta.events.register("before-send", self._limiters[identity.account].wait)
                self._clients[key] = client
            return self._clients[key]

    def _reach(self, account: str, write: bool) -> _Identity:
        if known := self._reached.get((account, write)):
            return known
        problems = []
        for access in self._ways_to(account, write):
            try:
                identity = self._open(access)
            except AwsError as error:
                problems.append(str(error))
                continue
            if identity.account == account:
                return self._reached.setdefault((account, write), identity)
            problems.append(f"they are for account {identity.account}")
        raise AwsError(f"no credentials reach account {account}: {problems[0]}")

    def _ways_to(self, account: str, write: bool) -> list[AwsAccess]:
        """What config says of a listed account, or of a write role, allows no other way."""
        entry = self._listed.get(account)
        organization = self._config.organization
        way: AccountAccess | None = entry if entry and (entry.profile or entry.role) else None
        if organization and account not in organization.exclude:
            way = way or organization
        for writer in (entry, way):
            if write and writer and writer.write_role:
                return [_through(writer, writer.write_role, account)]
        configured = [_through(way, way.role, account)] if way else []
        if way and way is entry:
            return configured
        if way:  # the management account seldom has the role
            configured.append(AwsAccess(profile=way.profile))
        with self._lock:
            offered = [w for w in self._ways if not w.role_arn or f":{account}:" in w.role_arn]
        return list(dict.fromkeys(configured + offered))

    def _open(self, access: AwsAccess) -> _Identity:
        with self._lock:
            opening = self._opening[access]
        with opening:
            if access in self._identities:
                return self._identities[access]
            with self._lock:
                refusal = self._refusals.get(access)
            if refusal:
                raise AwsError(str(refusal), refusal.code)
            try:
                self._identities[access] = self._identify(access)
            except AwsError as error:
                with self._lock:
                    self._refusals[access] = error
                raise
            return self._identities[access]

    def _identify(self, access: AwsAccess) -> _Identity:
        """Credentials work in one partition. If they name no region, those in use are tried."""
        with self._lock:
            *others, last = self._partitions or [COMMERCIAL]
        if partition_of(access.role_arn) is not COMMERCIAL:
            return _identity(access, partition_of(access.role_arn))
        for partition in others:
            with suppress(AwsError):
                return _identity(access, partition)
        return _identity(access, last)


def default_region() -> str | None:
    """The region that the environment or the default profile names."""
    with suppress(BotoCoreError):
        return os.environ.get("AWS_REGION") or _core_session().get_config_variable("region")
    return None


def _identity(access: AwsAccess, presumed: Partition) -> _Identity:
    with aws_errors():
        try:
            session = _session(access, presumed)
            account = _new_client(session, "sts", None).get_caller_identity()["Account"]
        except (SSOError, TokenRetrievalError):
            profile = _profile(access) or os.environ.get("AWS_PROFILE")
            login = f"aws sso login --profile {profile}" if profile else "aws sso login"
            raise AwsError(f"the Identity Center session has ended; run `{login}`") from None
    return _Identity(session, account, session.partition, access)


def _through(way: AccountAccess, role: str | None, account: str) -> AwsAccess:
    if role is None:
        return AwsAccess(profile=way.profile)
    named = role.replace("{account_id}", account)
    arn = named if named.startswith("arn:") else f"arn:aws:iam::{account}:role/{named}"
    return AwsAccess(profile=way.profile, role_arn=arn, external_id=way.external_id)


def _new_client(session: Any, service: str, region: str | None, **settings: Any) -> Any:
    client = session.client(service, region, **settings)
    client.meta.events.register("before-parse", _refuse_missing_call)
    client.meta.events.register("before-parse", _refuse_foreign_answer)
    if service == "s3control":
        client.meta.events.register("before-sign", without_account_in_host)
    return client


def without_account_in_host(request: Any, **_: object) -> None:
    """S3 Control puts the account in front of the host, which an address cannot take."""
    request.url = re.sub(r"^(https?://)\d{12}\.(?=([\d.]+|localhost)[:/])", r"\1", request.url)


def _refuse_missing_call(operation_model: Any, response_dict: dict[str, Any], **_: object) -> None:
    """An emulator answers a call that it lacks with an error page, which no retry will mend."""
    status = response_dict["status_code"]
    kind = response_dict["headers"].get("content-type", "")
    if status == 501 or (status in (404, 500) and kind.startswith("text/html")):
        raise AwsError(f"the endpoint does not serve {operation_model.name}", _NOT_IMPLEMENTED)


def _refuse_foreign_answer(
    operation_model: Any, response_dict: dict[str, Any], **_: object
) -> None:
    """A page, an empty body or half a document with status 200 is no empty list."""
    status = response_dict["status_code"]
    kind = response_dict["headers"].get("content-type", "")
    if status < 300 and not is_aws_response(operation_model, status, kind, response_dict["body"]):
        raise AwsError(f"{operation_model.name}: {_FOREIGN}")


def _core_session() -> Any:
    """Sessions share one loader, so that each service's model is read once."""
    session = botocore.session.get_session()
    session.register_component("data_loader", loader())
    return session


def _profile(access: AwsAccess) -> str | None:
    return access.profile or dict(access.env).get("AWS_PROFILE")


def _session(access: AwsAccess, presumed: Partition) -> Any:
    env = dict(access.env)
    source = _core_session()
    if profile := _profile(access):
        source.set_config_variable("profile", profile)
    for variable, setting in _SHARED_FILES.items():
        if variable in env:
            source.set_config_variable(setting, env[variable])
    if env.get("AWS_ACCESS_KEY_ID"):
        keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        # As for the engine, a workspace's variables go over those of this process.
        source.set_credentials(*(env.get(key, os.environ.get(key, "")) for key in keys))
    region = env.get("AWS_REGION") or os.environ.get("AWS_REGION")
    region = region or source.get_config_variable("region")
    plain = _Session(source, region, partition_of(region) if region else presumed)
    if not access.role_arn:
        return plain
    if source.get_credentials() is None:
        raise AwsError(f"no credentials with which to assume {access.role_arn}")
    arguments = {"RoleSessionName": "trueup"}
    if access.external_id:
        arguments["ExternalId"] = access.external_id
    fetcher = AssumeRoleCredentialFetcher(
        lambda service, **keys: _new_client(plain, service, keys.pop("region_name", None), **keys),
        source.get_credentials(),
        plain.partition.localised(access.role_arn),
        extra_args=arguments,
    )
    assumed = _core_session()
    assumed._credentials = DeferredRefreshableCredentials(fetcher.fetch_credentials, "assume-role")
    return _Session(assumed, region, plain.partition)


@dataclass(frozen=True, slots=True)
class _Session:
    core: Any
    region_name: str | None
    partition: Partition

    def client(self, service: str, region: str | None = None, **settings: Any) -> Any:
        retries: dict[str, Any] = {"mode": "adaptive"}
        if "AWS_MAX_ATTEMPTS" not in os.environ:
            retries["total_max_attempts"] = _ATTEMPTS
        config = ClientConfig(retries=retries, connect_timeout=10, read_timeout=60)
        region = region or self.region_name or self.partition.global_region
        with BUILDING:
            return self.core.create_client(service, region, config=config, **settings)
