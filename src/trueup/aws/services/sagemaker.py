"""SageMaker."""

from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

NOTEBOOK = ResourceType(
    "aws_sagemaker_notebook_instance",
    cloudformation="AWS::SageMaker::NotebookInstance",
    listing=Listing(
        "sagemaker",
        "ListNotebookInstances",
        "NotebookInstances",
        id="NotebookInstanceName",
        arn="NotebookInstanceArn",
        access={
            "role_arn": "RoleArn",
            "direct_internet_access": "DirectInternetAccess",
            "root_access": "RootAccess",
            "security_groups": "SecurityGroups",
        },
        access_details=(
            Detail("DescribeNotebookInstance", {"NotebookInstanceName": "NotebookInstanceName"}),
        ),
    ),
    writes=MutatingActions(
        "sagemaker",
        change="UpdateNotebookInstance",
        delete="DeleteNotebookInstance",
        tag="AddTags",
        untag="DeleteTags",
    ),
)
ENDPOINT = ResourceType(
    "aws_sagemaker_endpoint",
    cloudformation="AWS::SageMaker::Endpoint",
    listing=Listing(
        "sagemaker", "ListEndpoints", "Endpoints", id="EndpointName", arn="EndpointArn"
    ),
    writes=MutatingActions(
        "sagemaker",
        change="UpdateEndpoint",
        delete="DeleteEndpoint",
        tag="AddTags",
        untag="DeleteTags",
    ),
)


SERVICE = AwsService(
    "sagemaker",
    types=(NOTEBOOK, ENDPOINT),
    provider_reads="DescribeEndpoint DescribeNotebookInstance ListTags",
)
