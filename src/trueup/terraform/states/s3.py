"""A state in S3, its lock in a file beside it or in DynamoDB, and the bucket's other states."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.aws.pagination import pages
from trueup.model.estate.workspace import AwsAccess
from trueup.ownership.claims import LARGEST_STATE
from trueup.ownership.found_states import LARGEST_FOUND_STATE, ListedState, Listing
from trueup.ownership.unread import StateLock
from trueup.terraform.engine.environment import with_credentials
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.stored_state import StoredState, lock_from

MOST_KEYS = 50_000
_MOST_LOCKS = 200
_MOST_TABLES = 10
_LIKE_A_LOCK_TABLE = re.compile(r"(?i)lock|state|terra|tofu|\btf")
LOCK_FILE = ".tflock"
# A state's key may be anything, so only what is plainly something else is passed over.
_NO_STATE = re.compile(
    r"(/|\.(tflock|backup|bak|old|orig|zip|gz|tgz|jar|log|txt|md|csv|ya?ml|tf|tfvars|tfplan))$"
)
_BEGINS_A_STATE = re.compile(rb'\s*\{.*"(terraform_version|lineage|serial)"', re.DOTALL)
_KEYS = {
    "access_key": "AWS_ACCESS_KEY_ID",
    "secret_key": "AWS_SECRET_ACCESS_KEY",
    "token": "AWS_SESSION_TOKEN",
}


def may_be_a_state(key: str) -> bool:
    return not _NO_STATE.search(key)


class S3State(StoredState):
    def __init__(self, location: StateLocation, cloud: AwsClients) -> None:
        self._location = location
        self._cloud = cloud
        self._bucket = location.text("bucket")
        self._key = location.text("key")
        if location.workspace != "default":
            prefix = location.settings.get("workspace_key_prefix", "env:")
            self._key = "/".join(filter(None, (prefix, location.workspace, self._key)))

    @property
    def url(self) -> str:
        return f"{self.container}/{self._key}"

    @property
    def container(self) -> str:
        return f"s3://{self._bucket}"

    def read(self) -> bytes:
        return self._object(self._key, LARGEST_STATE)

    def lock(self) -> StateLock | None:
        if table := self._location.text("dynamodb_table"):
            key = {"LockID": {"S": f"{self._bucket}/{self._key}"}}
            with aws_errors():
                answer = self._dynamodb.get_item(TableName=table, Key=key, ConsistentRead=True)
            if "Item" in answer:
                return lock_from(answer["Item"].get("Info", {}).get("S", ""))
        try:
            return self._lock_file(self._key)
        except AwsError:
            if str(self._location.settings.get("use_lockfile")).lower() == "true":
                raise
            return None  # code that writes no lock file need not be allowed to read one

    def listing(self, wanted: Sequence[StoredState]) -> Listing:
        named = {state.url: state for state in wanted if isinstance(state, S3State)}
        locks = self.locks_in_dynamodb()
        try:
            objects = {entry["Key"]: entry for entry in islice(self.objects(), MOST_KEYS + 1)}
        except AwsError as error:
            # Code that reads another state may be allowed that one key, and no list.
            singles = [ListedState(url, None, state.read) for url, state in named.items()]
            return Listing(self.container, singles, locks, str(error))
        problem = f"it has over {MOST_KEYS:,} objects" if len(objects) > MOST_KEYS else None
        states = [
            ListedState(url, entry["ETag"], partial(self._other_state, key), entry["Size"])
            for key, entry in objects.items()
            if (url := f"{self.container}/{key}") in named or may_be_a_state(key)
            if entry["Size"]
        ]
        if problem:
            beyond = named.keys() - {state.url for state in states}
            states += [ListedState(url, None, named[url].read) for url in sorted(beyond)]
        states.sort(key=lambda s: (s.url not in named, not s.url.endswith(".tfstate")))
        locked = [key.removesuffix(LOCK_FILE) for key in objects if key.endswith(LOCK_FILE)]
        for number, key in enumerate(locked):
            # If the file cannot be read or has just gone, the list still shows since when it was.
            lock = StateLock(since=objects[key + LOCK_FILE]["LastModified"])
            if number < _MOST_LOCKS:
                with suppress(AwsError):
                    lock = self._lock_file(key) or lock
            locks[f"{self.container}/{key}"] = lock
        return Listing(self.container, states, locks, problem)

    def objects(self, prefix: str = "") -> Iterator[dict[str, Any]]:
        """Those of its bucket."""
        for page in pages(self._s3, "list_objects_v2", Bucket=self._bucket, Prefix=prefix):
            yield from page.get("Contents", ())

    def lock_settings(self) -> dict[str, str]:
        """The `dynamodb_table` and `region` of its backend, where there is no code to name them.

        An engine keeps each state's checksum in its lock table. Empty if no table in the bucket's
        region has this one's, or none may be read.
        """
        key = {"LockID": {"S": f"{self._bucket}/{self._key}-md5"}}
        with suppress(AwsError):
            with aws_errors():
                answer = self._s3.list_objects_v2(Bucket=self._bucket, Prefix=self._key, MaxKeys=1)
            region = answer["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region", "")
            settings = {**self._location.settings, "region": region}
            client = S3State(replace(self._location, settings=settings), self._cloud)._dynamodb
            names = (name for page in pages(client, "list_tables") for name in page["TableNames"])
            for table in islice(filter(_LIKE_A_LOCK_TABLE.search, names), _MOST_TABLES):
                with suppress(AwsError), aws_errors():
                    if "Item" in client.get_item(TableName=table, Key=key):
                        return {"dynamodb_table": table, "region": region}
        return {}

    def begins_as_a_state(self) -> bool:
        """One that may not be read is taken for a state, so that reading it names the cause."""
        try:
            return self._begins_as_a_state(self._key)
        except AwsError:
            return True

    def _begins_as_a_state(self, key: str) -> bool:
        with aws_errors():
            answer = self._s3.get_object(Bucket=self._bucket, Key=key, Range="bytes=0-511")
            return bool(_BEGINS_A_STATE.match(answer["Body"].read()))

    def _other_state(self, key: str) -> bytes | None:
        """Of an object that is not named as a state, only the first bytes are read at first."""
        if not (key.endswith(".tfstate") or self._begins_as_a_state(key)):
            return None
        return self._object(key, LARGEST_FOUND_STATE)

    def _object(self, key: str, largest: int) -> bytes:
        try:
            with aws_errors():
                answer = self._s3.get_object(Bucket=self._bucket, Key=key)
                with answer["Body"] as body:
                    if answer["ContentLength"] > largest:
                        raise AwsError(f"it is over {largest >> 20} MB")
                    return bytes(body.read())
        except AwsError as error:
            if error.code == "NoSuchKey":
                return b""
            raise

    def _lock_file(self, key: str) -> StateLock | None:
        try:
            with aws_errors():
                answer = self._s3.get_object(Bucket=self._bucket, Key=key + LOCK_FILE)
                lock = lock_from(answer["Body"].read(2**16))
        except AwsError as error:
            if error.code == "NoSuchKey":
                return None
            raise
        return replace(lock, since=lock.since or answer.get("LastModified"))

    def locks_in_dynamodb(self) -> dict[str, StateLock]:
        """Other states' locks. An engine needs no `Scan`, so a role may well lack it."""
        table = self._location.text("dynamodb_table")
        if not table:
            return {}
        locks = {}
        asked = {"FilterExpression": "attribute_exists(Info)", "ConsistentRead": True}
        with suppress(AwsError):
            for page in pages(self._dynamodb, "scan", TableName=table, **asked):
                for item in page["Items"]:
                    if item["LockID"]["S"].startswith(f"{self._bucket}/"):
                        locks[f"s3://{item['LockID']['S']}"] = lock_from(item["Info"].get("S", ""))
        return locks

    @cached_property
    def _s3(self) -> Any:
        return self._client("s3", self._location.text("endpoint", "AWS_S3_ENDPOINT"))

    @cached_property
    def _dynamodb(self) -> Any:
        endpoint = self._location.text("dynamodb_endpoint", "AWS_DYNAMODB_ENDPOINT")
        return self._client("dynamodb", endpoint)

    def _client(self, service: str, older_endpoint: str) -> Any:
        """Sign in as the backend does. Its bucket may be at another vendor's endpoint."""
        location = self._location
        own = with_credentials(location.reader).env
        env = {name: value for name, value in own.items() if name.startswith("AWS_")}
        if location.text("access_key"):
            env |= {variable: location.text(name) for name, variable in _KEYS.items()}
        role = location.block("assume_role") or location.settings
        access = AwsAccess(
            tuple(sorted(env.items())),
            location.text("profile") or None,
            role.get("role_arn"),
            role.get("external_id"),
        )
        endpoint = location.block("endpoints").get(service) or older_endpoint
        endpoint = endpoint or env.get(f"AWS_ENDPOINT_URL_{service.upper()}")
        endpoint = endpoint or env.get("AWS_ENDPOINT_URL")
        if endpoint and "://" not in endpoint:
            endpoint = f"https://{endpoint}"
        return self._cloud.client_at(access, service, location.text("region") or None, endpoint)
