"""A library for Terraform, OpenTofu and Terragrunt: find workspaces, run the engine, read plans.

It knows nothing of decisions or fixes. `sources.workspaces` builds on all of it. Every other
package may use only the names below and `trueup.terraform.hcl`, which import-linter checks.
"""

from trueup.terraform.discovery.environments import Environment, environments_of, missing_variables
from trueup.terraform.discovery.workspaces import discover, find_workspaces, workspace_for
from trueup.terraform.engine.backend import backend_of
from trueup.terraform.engine.code_fingerprint import code_digest, digest_of, settings_of, sources_of
from trueup.terraform.engine.data_dir import fetched_modules
from trueup.terraform.engine.lock_file import DATA_FOLDER, LOCK_FILE, aws_provider, link_providers
from trueup.terraform.engine.programs import program_for
from trueup.terraform.engine.readiness import check_workspace
from trueup.terraform.plan.document import Plan, PlannedResource, config_address, read_plan
from trueup.terraform.plan.saved_file import plans_in, read_plan_text, read_plans
from trueup.terraform.plan.wrong_place import wrong_place
from trueup.terraform.provider.server import ProviderProxy
from trueup.terraform.sessions import current_state, open_session
from trueup.terraform.tags.manifest import NEEDS_FULL_SCAN, manifest_of
from trueup.terraform.tags.provider import provider_blocks
from trueup.terraform.terragrunt.units import unit_of

__all__ = [
    "DATA_FOLDER",
    "LOCK_FILE",
    "NEEDS_FULL_SCAN",
    "Environment",
    "Plan",
    "PlannedResource",
    "ProviderProxy",
    "aws_provider",
    "backend_of",
    "check_workspace",
    "code_digest",
    "config_address",
    "current_state",
    "digest_of",
    "discover",
    "environments_of",
    "fetched_modules",
    "find_workspaces",
    "link_providers",
    "manifest_of",
    "missing_variables",
    "open_session",
    "plans_in",
    "program_for",
    "provider_blocks",
    "read_plan",
    "read_plan_text",
    "read_plans",
    "settings_of",
    "sources_of",
    "unit_of",
    "workspace_for",
    "wrong_place",
]
