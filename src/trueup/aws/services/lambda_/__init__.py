"""Lambda."""

from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import (
    MAP,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.aws.services.lambda_ import children

FUNCTION = ResourceType(
    "aws_lambda_function",
    cloudformation="AWS::Lambda::Function",
    children=(
        children.PERMISSION,
        children.URL,
        children.EVENT_SOURCE,
        children.DESTINATIONS,
        children.ALIAS,
    ),
    listing=Listing(
        "lambda",
        "ListFunctions",
        "Functions",
        id="FunctionName",
        arn="arn:aws:lambda:{region}:{account}:function:{id}",
        details=(Detail("ListTags", {"Resource": "FunctionArn"}),),
        built_in={"a Lambda@Edge replica": "MasterArn"},
        access={"role": "Role", "security_groups": "VpcConfig.SecurityGroupIds"},
    ),
    writes=MutatingActions(
        "lambda",
        change="AddPermission CreateAlias CreateFunctionUrlConfig DeleteAlias "
        "DeleteFunctionCodeSigningConfig DeleteFunctionConcurrency "
        "DeleteFunctionEventInvokeConfig DeleteFunctionUrlConfig DeleteResourcePolicy "
        "PublishVersion PutFunctionCodeSigningConfig PutFunctionConcurrency "
        "PutFunctionEventInvokeConfig PutFunctionRecursionConfig PutFunctionScalingConfig "
        "PutResourcePolicy PutRuntimeManagementConfig RemovePermission UpdateAlias "
        "UpdateFunctionCode UpdateFunctionCodeSigningConfig UpdateFunctionConfiguration "
        "UpdateFunctionEventInvokeConfig UpdateFunctionUrlConfig",
        delete="DeleteFunction",
    ),
    parts=("aws_lambda_alias", "aws_lambda_function_*", "aws_lambda_permission"),
)
ALIAS = ResourceType(
    "aws_lambda_alias",
    cloudformation="AWS::Lambda::Alias",
    children=(children.PERMISSION, children.URL, children.DESTINATIONS),
)
LAYER_VERSION = ResourceType(
    "aws_lambda_layer_version",
    cloudformation="AWS::Lambda::LayerVersion",
    children=(children.LAYER_PERMISSION,),
)

SERVICE = AwsService(
    "lambda",
    types=(FUNCTION, ALIAS, LAYER_VERSION),
    provider_reads="GetAlias GetEventSourceMapping GetFunction* GetLayerVersionPolicy "
    "GetPolicy GetRuntimeManagementConfig List*",
    tag_actions=TagActions(read="ListTags", add="TagResource", remove="UntagResource"),
    tag_calls={
        "lambda": TagCalls(
            "lambda",
            read="list_tags",
            subject={"Resource": "{arn}"},
            found_at="Tags",
            write="tag_resource",
            tags={"Tags": MAP},
        )
    },
)
