"""Clients for an AWS account, handed out only once the identity is known to be that account."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
import botocore.session
from botocore.config import Config as ClientConfig
from botocore.credentials import AssumeRoleCredentialFetcher, DeferredRefreshableCredentials
from botocore.exceptions import BotoCoreError, ClientError

from trueup.config.schema import Config
from trueup.model.errors import TrueupError
from trueup.model.workspace import Access

GLOBAL_REGION = "us-east-1"
_CLIENT_CONFIG = ClientConfig(
    retries={"mode": "adaptive", "max_attempts": 5}, connect_timeout=10, read_timeout=60
)


class AwsError(TrueupError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def aws_errors() -> Iterator[None]:
    """Turn boto's errors into an AwsError that names the call."""
    try:
        yield
    except ClientError as error:
        detail = error.response.get("Error", {})
        code = str(detail.get("Code", ""))
        raise AwsError(f"{error.operation_name}: {code}: {detail.get('Message')}", code) from None
    except BotoCoreError as error:
        raise AwsError(str(error)) from None


class Cloud:
    """Safe to share between threads."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = threading.RLock()
        self._ways: dict[Access, None] = {Access(): None}
        self._sessions: dict[Access, tuple[Any, str] | AwsError] = {}
        self._clients: dict[tuple[str, str, str], Any] = {}

    def offer(self, access: Access) -> None:
        """Add a way in that a workspace uses. It is tried when an account is asked for."""
        with self._lock:
            self._ways[access] = None

    def client(self, account: str, service: str, region: str | None, *, write: bool = False) -> Any:
        key = (account, service, region or GLOBAL_REGION)
        with self._lock:
            if key not in self._clients:
                session = self._session_for(account)
                self._clients[key] = session.client(service, key[2], config=_CLIENT_CONFIG)
            return self._clients[key]

    def account_of(self, access: Access) -> str:
        with self._lock:
            return self._open(access)[1]

    def _session_for(self, account: str) -> Any:
        problems = []
        for access in self._ways:
            if access.role_arn and f":{account}:" not in access.role_arn:
                continue
            try:
                session, reached = self._open(access)
            except AwsError as error:
                problems.append(str(error))
                continue
            if reached == account:
                return session
            problems.append(f"they are for account {reached}")
        raise AwsError(f"no credentials reach account {account}: {problems[-1]}")

    def _open(self, access: Access) -> tuple[Any, str]:
        if access not in self._sessions:
            try:
                with aws_errors():
                    session = _session(access)
                    region = session.region_name or GLOBAL_REGION
                    sts = session.client("sts", region, config=_CLIENT_CONFIG)
                    self._sessions[access] = (session, sts.get_caller_identity()["Account"])
            except AwsError as error:
                self._sessions[access] = error
        opened = self._sessions[access]
        if isinstance(opened, AwsError):
            raise opened
        return opened


def _session(access: Access) -> Any:
    env = dict(access.env)
    source = boto3.Session(
        aws_access_key_id=env.get("AWS_ACCESS_KEY_ID"),
        aws_secret_access_key=env.get("AWS_SECRET_ACCESS_KEY"),
        aws_session_token=env.get("AWS_SESSION_TOKEN"),
        profile_name=access.profile or env.get("AWS_PROFILE"),
        region_name=env.get("AWS_REGION") or os.environ.get("AWS_REGION"),
    )
    if not access.role_arn:
        return source
    if source.get_credentials() is None:
        raise AwsError(f"no credentials with which to assume {access.role_arn}")
    arguments = {"RoleSessionName": "trueup"}
    if access.external_id:
        arguments["ExternalId"] = access.external_id
    fetcher = AssumeRoleCredentialFetcher(
        source.client, source.get_credentials(), access.role_arn, extra_args=arguments
    )
    assumed = botocore.session.get_session()
    assumed._credentials = DeferredRefreshableCredentials(fetcher.fetch_credentials, "assume-role")
    return boto3.Session(botocore_session=assumed, region_name=source.region_name)
