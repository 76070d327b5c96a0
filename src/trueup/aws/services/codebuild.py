"""CodeBuild."""

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType
from trueup.model.drift.finding import Risk

WEBHOOK = ApiFamily(
    "build_webhook",
    risk=Risk.CODE,
    service="codebuild",
    resource_type="aws_codebuild_webhook",
    parent=Link("projectName", "project_name", own="tail(id)"),
    reads=(Read("BatchGetProjects", "projects[].webhook", given="{names: [parent]}"),),
    where="{filterGroups: filterGroups, branchFilter: branchFilter || `null`,"
    " buildType: buildType || 'BUILD'}",
    cloudformation={"AWS::CodeBuild::Project": "triggers && {project_name: id}"},
    label="webhook that starts builds",
    remove=Call("DeleteWebhook"),
    restore=Call("CreateWebhook"),
    written=fields("branchFilter buildType", filter_group="filterGroups[*].{filter: @}"),
    imported_as="{parent}",
    read_only="url payloadUrl lastModifiedSecret status statusMessage",
)

PROJECT = ResourceType(
    "aws_codebuild_project",
    cloudformation="AWS::CodeBuild::Project",
    listing=Listing(
        "codebuild",
        "ListProjects",
        "projects[].{Name: @}",
        id="Name",
        arn="arn:aws:codebuild:{region}:{account}:project/{id}",
        access={
            "service_role": "projects[0].serviceRole",
            "project_visibility": "projects[0].projectVisibility",
        },
        access_details=(Detail("BatchGetProjects", {"names": "[Name]"}),),
    ),
    children=(WEBHOOK,),
    writes=MutatingActions(
        "codebuild",
        change="CreateWebhook DeleteResourcePolicy DeleteWebhook PutResourcePolicy UpdateProject "
        "UpdateProjectVisibility UpdateWebhook",
        delete="DeleteProject",
        tag="",
        untag="",
    ),
)

SERVICE = AwsService(
    "codebuild",
    types=(PROJECT,),
    aggregated=(
        AggregatedType(
            "aws_codebuild_project",
            cloudformation="AWS::CodeBuild::Project",
            explorer="codebuild:project",
        ),
    ),
    provider_reads="BatchGetProjects GetResourcePolicy",
)
