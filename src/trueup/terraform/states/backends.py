"""One state in its backend: its text, its lock, and the other states beside it.

`open_state` gives the reader for a location, or None for a backend that only an engine can read.
"""

from trueup.aws.client import AwsClients
from trueup.terraform.states.hcp import HcpState
from trueup.terraform.states.local import LocalState
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.pg import PostgresState
from trueup.terraform.states.s3 import S3State
from trueup.terraform.states.stored_state import StoredState


def open_state(location: StateLocation, cloud: AwsClients) -> StoredState | None:
    if location.backend == "local":
        return LocalState(location)
    if location.backend == "s3" and location.text("bucket") and location.text("key"):
        return S3State(location, cloud)
    if location.backend in ("cloud", "remote"):
        return HcpState(location)
    if location.backend == "pg":
        return PostgresState(location)
    return None
