"""`cloud_for` gives AWS clients that reach every account that the scanned workspaces use."""

import os

from trueup.aws.client import AwsClients
from trueup.config.workspaces import WorkspaceEntry
from trueup.model.estate.workspace import AwsAccess
from trueup.project import Project
from trueup.store.estate import ownership, targets

ACCESS_TOPIC = "access"


def cloud_for(project: Project) -> AwsClients:
    """It tries the profiles, roles and environments that the scanned workspaces use."""
    cloud = AwsClients(project.config)
    envs = {_aws_settings(entry) for entry in project.config.workspaces} | {()}
    with project.store.read() as connection:
        remembered = targets.load_scan_states(connection, ACCESS_TOPIC)
        for _, region in ownership.places_in_use(connection):
            cloud.expect(region)
    ways = {tuple(way) for of_target in remembered for way in of_target}
    for env in sorted(envs):
        for profile, role in [(None, None), *sorted(ways, key=str)]:
            cloud.offer(AwsAccess(env, profile, role))
    return cloud


def _aws_settings(entry: WorkspaceEntry) -> tuple[tuple[str, str], ...]:
    own = {name: value for name, value in entry.env.items() if name.startswith("AWS_")}
    return tuple(sorted((name, os.path.expandvars(value)) for name, value in own.items()))
