"""Turn a resource that no state holds into a finding, ranked by its exposure."""

from trueup.aws.services import LISTINGS
from trueup.diff.mask import mask_tags, mask_text
from trueup.model.drift.decision import ACCESS
from trueup.model.drift.finding import Category, Change, Finding, Kind, Severity, Tool, finding_id
from trueup.model.estate.cloud_object import FoundExposure, InventoryItem
from trueup.model.estate.workspace import Claim
from trueup.ownership.index import ClaimIndex
from trueup.providers import traits_of


def owner_of(item: InventoryItem, owners: ClaimIndex) -> Claim | None:
    listing = LISTINGS.get(item.resource_type)
    anywhere = item.spans_regions or (listing is not None and listing.is_global)
    region = None if anywhere else item.region
    accounts = (item.account, *item.shared_with)
    claims = (owners.of(item.resource_type, item.keys, account, region) for account in accounts)
    return next(filter(None, claims), None)


def unmanaged_id(item: InventoryItem) -> str:
    listing = LISTINGS.get(item.resource_type)
    region = None if listing and listing.is_global else item.region
    return finding_id(Kind.UNMANAGED, item.account, region, item.resource_type, item.resource_id)


def unmanaged_finding(item: InventoryItem, target: str) -> Finding:
    traits = traits_of(item.resource_type)
    named = f"{item.name}: " if item.name and item.name not in item.resource_id else ""
    facts = ["in no state or stack", *dict.fromkeys(one.words for one in item.exposures)]
    changes = [change for exposure in item.exposures for change in _changes(exposure)]
    changes += [
        Change(f"{ACCESS}{name}", None, None, value, planned=False)
        for name, value in sorted(item.access.items())
    ]
    matters = traits.holds_data or traits.category is Category.IDENTITY
    return Finding(
        id=unmanaged_id(item),
        kind=Kind.UNMANAGED,
        workspace=target,
        address=None,
        resource_type=item.resource_type,
        summary=mask_text(named) + "; ".join(facts),
        changes=tuple(changes),
        note=_sign_note(item),
        tool=Tool.INVENTORY,
        resource_id=item.resource_id,
        arn=item.arn,
        account=item.account,
        region=item.region,
        tags=mask_tags(item.tags),
        severity=max(
            (exposure.severity for exposure in item.exposures),
            key=lambda severity: severity.rank,
            default=Severity.MEDIUM if matters else Severity.LOW,
        ),
        category=traits.category,
    )


def _sign_note(item: InventoryItem) -> str | None:
    if not item.built_in:
        return None
    return f"It looks to be {item.built_in}, and is reported all the same because it is exposed."


def _changes(exposure: FoundExposure) -> list[Change]:
    is_list = isinstance(exposure.value, list)
    values = exposure.value if is_list else [exposure.value]
    return [
        Change(exposure.attribute, None, None, value, element=is_list, planned=False)
        for value in values
    ]
