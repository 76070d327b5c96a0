"""Glue."""

from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

JOB = ResourceType(
    "aws_glue_job",
    cloudformation="AWS::Glue::Job",
    listing=Listing(
        "glue",
        "ListJobs",
        "JobNames[].{Name: @}",
        id="Name",
        arn="arn:aws:glue:{region}:{account}:job/{id}",
        access={"role_arn": "Job.Role"},
        access_details=(Detail("GetJob", {"JobName": "Name"}),),
    ),
    writes=MutatingActions(
        "glue", change="UpdateJob UpdateJobFromSourceControl", delete="DeleteJob"
    ),
)
CRAWLER = ResourceType(
    "aws_glue_crawler",
    cloudformation="AWS::Glue::Crawler",
    listing=Listing(
        "glue",
        "ListCrawlers",
        "CrawlerNames",
        id="@",
        arn="arn:aws:glue:{region}:{account}:crawler/{id}",
    ),
    writes=MutatingActions("glue", change="UpdateCrawler", delete="DeleteCrawler"),
)
DATABASE = ResourceType(
    "aws_glue_catalog_database",
    cloudformation="AWS::Glue::Database",
    also_known_as=("aws_athena_database",),
    listing=Listing(
        "glue",
        "GetDatabases",
        "DatabaseList",
        id="join(':', [CatalogId, Name] | [?@])",
        name="Name",
        other_ids="[Name]",
        arn="arn:aws:glue:{region}:{account}:database/{name}",
        built_in={"the default database": "Name == 'default'"},
    ),
    writes=MutatingActions("glue", change="UpdateDatabase", delete="DeleteDatabase"),
)


SERVICE = AwsService(
    "glue",
    types=(JOB, CRAWLER, DATABASE),
    provider_reads="GetCrawler GetDatabase GetJob GetTags",
)
