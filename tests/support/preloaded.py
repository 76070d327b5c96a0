"""What the process that `forked_cli` forks from loads once. gRPC must not be used before a fork."""

import gc
import pkgutil
from importlib import import_module

from trueup import cli
from trueup.aws.models import loader
from trueup.aws.services import LISTINGS

commands = [found.name for found in pkgutil.walk_packages(cli.__path__, "trueup.cli.")]
for module in (*commands, "alembic.command", "trueup.scan.run", "trueup.remedy.actions"):
    import_module(module)
loader().load_data("endpoints")
others = ("cloudcontrol", "cloudformation", "cloudtrail", "config", "sts")
for service in {*others, *(listing.service for listing in LISTINGS.values())}:
    for part in ("service-2", "endpoint-rule-set-1"):
        loader().load_service_model(service, part, api_version=None)
gc.freeze()
