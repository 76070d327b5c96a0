"""Elastic Container Registry."""

from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import (
    Addition,
    Origin,
    ServiceStatement,
    claim_subject,
    claim_subjects,
)
from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import Link
from trueup.aws.rows.children import (
    ApiCall,
    ReadApi,
    ResourcePolicy,
    Translation,
    Values,
    first,
    policy_text,
)
from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)
from trueup.aws.values import accounts_in, statements_of
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child, Risk
from trueup.model.estate.cloud_object import InventoryItem

_FOR_LAMBDA = ServiceStatement(
    "LambdaECRImageRetrievalPolicy",
    "lambda.amazonaws.com",
    "ecr:BatchGetImage ecr:GetDownloadUrlForLayer ecr:GetRepositoryPolicy ecr:SetRepositoryPolicy "
    "ecr:DeleteRepositoryPolicy",
)
_REPOSITORY_OF = "match({}, '^[^/]+/([^:@]+)')"


def _images_of_functions(api: ReadApi) -> set[str]:
    functions = (one for page in api.pages("lambda", "list_functions") for one in page["Functions"])
    return {
        pick(_REPOSITORY_OF.format("Code.ImageUri"), described)
        for function in functions
        if function.get("PackageType") == "Image"
        for described in api.pages("lambda", "get_function", FunctionName=function["FunctionName"])
    }


def _is_used_by_a_function(api: ReadApi, child: Child) -> bool:
    is_own = accounts_in(child.value) <= {api.account}
    return is_own and child.parent in api.once_for_region(_images_of_functions)


_IMAGE_RETRIEVAL = Addition(
    "lambda-image",
    "Lambda, for a function that runs an image of the repository",
    has_shape=_FOR_LAMBDA.is_all_of,
    has_sign=_FOR_LAMBDA.is_part_of,
    declared_by={
        "aws_lambda_function": lambda values: claim_subjects(
            pick(_REPOSITORY_OF.format("image_uri"), values), values.get("arn")
        )
    },
    subject=claim_subject,
    is_in_use=_is_used_by_a_function,
    actions=("lambda:GetFunction", "lambda:ListFunctions"),
)


class RepositoryPolicy(ResourcePolicy):
    name = "repository_policy"
    resource_type = "aws_ecr_repository_policy"
    parent_argument = "repository"
    additions = (_IMAGE_RETRIEVAL,)
    added_by = "SetRepositoryPolicy"
    read_actions = ("ecr:GetRepositoryPolicy",)
    write_actions = ("ecr:DeleteRepositoryPolicy", "ecr:SetRepositoryPolicy")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        answer = first(api, "ecr", "get_repository_policy", repositoryName=parent)
        return self.holding(parent, answer.get("policyText"))

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::ECR::Repository": self._of_repository}

    def _of_repository(self, given: Values) -> Iterator[tuple[str, Values]]:
        if given.get("policy"):
            yield self.resource_type, {"repository": given["id"]}

    def removal(self, child: Child) -> ApiCall:
        return ApiCall("ecr", "delete_repository_policy", {"repositoryName": child.parent})

    def restoration(self, child: Child) -> ApiCall:
        arguments = {"repositoryName": child.parent, "policyText": policy_text(child.value)}
        return ApiCall("ecr", "set_repository_policy", arguments)


LIFECYCLE = policy_family(
    "repository_lifecycle",
    "ecr",
    "aws_ecr_lifecycle_policy",
    Link("repositoryName", "repository"),
    "GetLifecyclePolicy PutLifecyclePolicy DeleteLifecyclePolicy",
    found_at="lifecyclePolicyText",
    risk=Risk.DATA_LOSS,
    label="lifecycle policy that expires images",
    attribute="lifecycle_policy",
    cloudformation={"AWS::ECR::Repository": "lifecycle_policy && {repository: id}"},
)


def _replication_rules(api: ReadApi) -> list[Values]:
    return pick("replicationConfiguration.rules", first(api, "ecr", "describe_registry")) or []


def _cache_prefixes(api: ReadApi) -> tuple[str, ...]:
    answers = api.pages("ecr", "describe_pull_through_cache_rules")
    rules = (rule for page in answers for rule in page.get("pullThroughCacheRules", ()))
    return tuple(f"{rule['ecrRepositoryPrefix']}/" for rule in rules)


def _replicated_names(api: ReadApi) -> list[str]:
    """Patterns for the repositories that the registry lets another account's replication make."""
    policy = first(api, "ecr", "get_registry_policy").get("policyText")
    return [
        resource.partition(":repository/")[2] or resource
        for statement in statements_of(policy)
        if statement.get("Effect") == "Allow"
        and accounts_in(statement.get("Principal")) - {api.account}
        and {"ecr:CreateRepository", "ecr:ReplicateImage"} <= set(as_list(statement.get("Action")))
        for resource in as_list(statement.get("Resource"))
    ]


def _copy_of(api_in: Callable[[str | None], ReadApi], item: InventoryItem) -> Origin | None:
    """ECR makes such a repository with no policy, so one that is exposed is still reported."""
    name = item.resource_id
    if item.twin_region:
        for rule in api_in(item.twin_region).once_for_region(_replication_rules):
            prefixes = tuple(pick("repositoryFilters[].filter", rule) or [""])
            here = {"region": item.region, "registryId": item.account}
            if here in rule["destinations"] and name.startswith(prefixes):
                return Origin(f"replication from {item.twin_region}", is_proven=False)
    patterns = api_in(item.region).once_for_region(_replicated_names)
    if not item.tags and any(fnmatchcase(name, pattern) for pattern in patterns):
        return Origin("replication from another account", is_proven=False)
    if "/" in name and name.startswith(api_in(item.region).once_for_region(_cache_prefixes)):
        return Origin("a pull-through cache rule", is_proven=False)
    return None


REPOSITORY = ResourceType(
    "aws_ecr_repository",
    cloudformation="AWS::ECR::Repository",
    children=(RepositoryPolicy(), LIFECYCLE),
    listing=Listing(
        "ecr",
        "DescribeRepositories",
        "repositories",
        id="repositoryName",
        arn="repositoryArn",
        details=(Detail("ListTagsForResource", {"resourceArn": "repositoryArn"}),),
        origin=_copy_of,
        other_actions=(
            "ecr:DescribePullThroughCacheRules",
            "ecr:DescribeRegistry",
            "ecr:GetRegistryPolicy",
        ),
    ),
    writes=MutatingActions(
        "ecr",
        change="DeleteLifecyclePolicy DeleteRepositoryPolicy PutImageScanningConfiguration "
        "PutImageTagMutability PutLifecyclePolicy SetRepositoryPolicy",
        delete="DeleteRepository",
    ),
    parts=("aws_ecr_lifecycle_policy", "aws_ecr_repository_policy"),
)

SERVICE = AwsService(
    "ecr",
    types=(REPOSITORY,),
    provider_reads="DescribeRepositories Get*Policy ListTagsForResource",
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"ecr": tag_resource_calls("ecr", "resourceArn", "tags", PAIRS)},
)
