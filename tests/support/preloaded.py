"""What the process that `forked_cli` forks from loads once. gRPC does not survive a fork."""

import gc
from importlib import import_module

from trueup.aws.models import loader

for module in ("alembic.command", "trueup.cli.scan", "trueup.scan.run", "trueup.remedy.actions"):
    import_module(module)
loader().load_data("endpoints")
for service in ("cloudformation", "cloudtrail", "config", "ec2", "iam", "logs", "s3", "sts"):
    for part in ("service-2", "endpoint-rule-set-1"):
        loader().load_service_model(service, part, api_version=None)
gc.freeze()
