"""moto's server, with what it would work out again and again kept from one test to the next.

Most of its time otherwise goes into loading AWS's managed policies, for each account after each
reset. It answers as it would without this, but takes EC2's calls one at a time.
"""

import copy
import gc
import threading
from functools import cache

from moto import backends
from moto.core import utils
from moto.ec2.responses import EC2Response
from moto.iam.models import IAMBackend
from moto.server import main

_load_policies = IAMBackend._init_aws_policies
_policies = {}  # by partition
_call_ec2 = EC2Response.call_action
_ec2_turn = threading.RLock()


def _call_ec2_in_turn(response):
    """Its models are not safe between threads, so an apply of several resources can fail."""
    with _ec2_turn:
        return _call_ec2(response)


def _copies_of_policies(backend):
    if backend.partition not in _policies:
        _policies[backend.partition] = _load_policies(backend)
    copies = list(map(copy.copy, _policies[backend.partition]))
    for policy in copies:
        policy.account_id = backend.account_id
    return copies


if __name__ == "__main__":
    IAMBackend._init_aws_policies = _copies_of_policies
    EC2Response.call_action = _call_ec2_in_turn
    utils.create_loader = cache(utils.create_loader)
    services = list(backends.list_of_moto_modules())
    backends.list_of_moto_modules = lambda: services
    gc.set_threshold(50_000)
    main()
