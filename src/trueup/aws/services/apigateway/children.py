"""An API's methods, routes and stages."""

from collections.abc import Iterable

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, Values
from trueup.aws.services.apigateway.openapi import http_routes, rest_methods
from trueup.model.drift.finding import Risk

_REST_API = Link("restApiId", "rest_api_id", spelled="rest_api_id || rest_api")
_API = Link("ApiId", "api_id")


class _Methods(ApiFamily):
    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        answers = api.pages("apigateway", "get_resources", restApiId=parent, embed=["methods"])
        return (
            (method or {})
            | {"resourceId": resource["id"], "path": resource["path"], "httpMethod": verb}
            for page in answers
            for resource in page.get("items", ())
            for verb, method in resource.get("resourceMethods", {}).items()
        )


METHOD = _Methods(
    "api_method",
    risk=Risk.TRAFFIC,
    service="apigateway",
    resource_type="aws_api_gateway_method",
    parent=_REST_API,
    reads=(Read("GetResources", action="GET"),),
    where="{resourceId: resourceId, path: path, httpMethod: httpMethod,"
    " authorizationType: authorizationType, authorizerId: authorizerId,"
    " apiKeyRequired: apiKeyRequired, requestParameters: requestParameters,"
    " uri: methodIntegration.[uri || type] | [0]}",
    key=fields("resourceId httpMethod"),
    also_declared_by={
        "aws_apigateway_method": None,
        "aws_api_gateway_rest_api": rest_methods,
    },
    declared_on="join(' ', [parent, httpMethod, path || ''])",
    cloudformation={"AWS::ApiGateway::Method": "@"},
    cloudformation_as={"AWS::ApiGateway::RestApi": "aws_api_gateway_rest_api"},
    public="authorizationType == 'NONE' && !apiKeyRequired && httpMethod != 'OPTIONS'",
    lossy="uri",
    lossy_reason="its integration would go with it",
    label="method {httpMethod} {path} with authorization {authorizationType}",
    remove=Call("DeleteMethod", action="DELETE"),
    restore=Call("PutMethod", action="PUT"),
    written=fields(
        "resourceId httpMethod authorizerId apiKeyRequired requestParameters",
        authorization="authorizationType",
    ),
    imported_as="{parent}/{resourceId}/{httpMethod}",
    read_only="path",
)
STAGE = ApiFamily(
    "api_stage",
    risk=Risk.TRAFFIC,
    service="apigateway",
    resource_type="aws_api_gateway_stage",
    parent=_REST_API,
    reads=(Read("GetStages", "item", action="GET"),),
    # A stage's variables often hold secrets.
    where="{stageName: stageName, deploymentId: deploymentId, description: description,"
    " hasMore: (variables || methodSettings || accessLogSettings || webAclArn)"
    " && `true` || `null`}",
    key=fields("stageName"),
    also_declared_by=dict.fromkeys(
        ("aws_apigateway_stage", "aws_api_gateway_deployment", "aws_apigateway_deployment")
    ),
    cloudformation={
        "AWS::ApiGateway::Stage": "{stage_name: stage_name || id}",
        "AWS::ApiGateway::Deployment": "stage_name && @",
    },
    lossy="hasMore",
    label="stage {stageName}",
    remove=Call("DeleteStage", action="DELETE"),
    restore=Call("CreateStage", action="POST"),
    calls="Create(Stage|Deployment)$",
    written=fields("stageName deploymentId description"),
    imported_as="{parent}/{stageName}",
    read_only="cacheClusterStatus",
    lossy_reason="`undo` could not put back its variables, method settings, logging or web ACL",
)
ROUTE = ApiFamily(
    "api_route",
    risk=Risk.TRAFFIC,
    service="apigatewayv2",
    resource_type="aws_apigatewayv2_route",
    parent=_API,
    reads=(Read("GetRoutes", "Items", action="GET"),),
    where="merge(@, {AuthorizationScopes: `null`, Scopes: AuthorizationScopes || `null`})",
    key=fields("RouteKey"),
    also_declared_by={"aws_apigatewayv2_api": http_routes},
    cloudformation={"AWS::ApiGatewayV2::Route": "@"},
    cloudformation_as={"AWS::ApiGatewayV2::Api": "aws_apigatewayv2_api"},
    built_in="ApiGatewayManaged",
    public="(AuthorizationType || 'NONE') == 'NONE' && !ApiKeyRequired",
    label="route {RouteKey} with authorization {AuthorizationType || 'NONE'}",
    remove=Call("DeleteRoute", action="DELETE"),
    restore=Call("CreateRoute", "{AuthorizationScopes: Scopes}", action="POST"),
    written=fields("RouteKey Target AuthorizationType AuthorizerId", authorization_scopes="Scopes"),
    imported_as="{parent}/{RouteId}",
    read_only="ApiGatewayManaged",
    new_ids="RouteId",
    lossy="RouteResponseSelectionExpression",
    lossy_reason="its route responses would go with it",
)
HTTP_STAGE = ApiFamily(
    "http_api_stage",
    risk=Risk.TRAFFIC,
    service="apigatewayv2",
    resource_type="aws_apigatewayv2_stage",
    parent=_API,
    reads=(Read("GetStages", "Items", action="GET"),),
    where="{StageName: StageName, AutoDeploy: AutoDeploy, ApiGatewayManaged: ApiGatewayManaged,"
    " DeploymentId: !AutoDeploy && DeploymentId || `null`, Description: Description,"
    " HasMore: (StageVariables || RouteSettings || AccessLogSettings) && `true` || `null`}",
    key={"name": "StageName"},
    cloudformation={"AWS::ApiGatewayV2::Stage": "{name: stage_name}"},
    built_in="ApiGatewayManaged",
    lossy="HasMore",
    label="stage {StageName}",
    remove=Call("DeleteStage", action="DELETE"),
    restore=Call("CreateStage", action="POST"),
    written=fields("AutoDeploy DeploymentId Description", name="StageName"),
    imported_as="{parent}/{StageName}",
    read_only="ApiGatewayManaged DeploymentId LastDeploymentStatusMessage",
    lossy_reason="its variables, route settings and logging are not kept for `undo`",
)
