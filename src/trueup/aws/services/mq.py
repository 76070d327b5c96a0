"""Amazon MQ."""

from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

BROKER = ResourceType(
    "aws_mq_broker",
    cloudformation="AWS::AmazonMQ::Broker",
    listing=Listing(
        "mq",
        "ListBrokers",
        "BrokerSummaries",
        id="BrokerId",
        arn="BrokerArn",
        name="BrokerName",
        access={"security_groups": "SecurityGroups", "users": "Users[].Username"},
        access_details=(Detail("DescribeBroker", {"BrokerId": "BrokerId"}),),
        exposures=(Exposure("publicly_accessible", "PubliclyAccessible", "internet-facing"),),
    ),
    writes=MutatingActions(
        "mq",
        change="CreateUser DeleteUser UpdateBroker UpdateUser",
        delete="DeleteBroker",
        tag="CreateTags",
        untag="DeleteTags",
    ),
)


SERVICE = AwsService(
    "mq",
    types=(BROKER,),
    provider_reads="DescribeBroker DescribeUser ListTags",
)
