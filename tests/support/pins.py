"""Packages that only the tests install, beside those of `trueup.demo.tools`."""

OLD_TERRAGRUNT = "terragrunt==0.85.1"  # it creates a missing state bucket unasked
OLD_TERRAFORM = "terraform==1.5.7"  # the last under an open licence
OLD_AWS_PROVIDER = "terraform-provider-aws==5.100.0"
ARCHIVE_PROVIDER = "terraform-provider-archive==2.8.0"
EXTERNAL_PROVIDER = "terraform-provider-external==2.4.0"
LOCAL_PROVIDER = "terraform-provider-local==2.9.0"
NULL_PROVIDER = "terraform-provider-null==3.3.0"
RANDOM_PROVIDER = "terraform-provider-random==3.9.0"
