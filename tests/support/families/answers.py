"""Read a family from canned answers, holding each call and answer against botocore's model."""

from botocore import xform_name
from botocore.model import ServiceModel
from botocore.validate import ParamValidator

from trueup.aws.models import loader
from trueup.demo.lab import ACCOUNT


def operation_named(service, name):
    model = ServiceModel(loader().load_service_model(service, "service-2"))
    return next(
        model.operation_model(n) for n in model.operation_names if name in (n, xform_name(n))
    )


def faults_of(value, shape, ignoring=()):
    report = ParamValidator().validate(value, shape).generate_report()
    return [line for line in report.splitlines() if not line.startswith(ignoring)]


def faults_of_call(call):
    return faults_of(call.arguments, operation_named(call.service, call.operation).input_shape)


class CannedApi:
    account = ACCOUNT

    def __init__(self, **answers):
        self._answers = answers

    def pages(self, service, operation, **arguments):
        model = operation_named(service, operation)
        answer = self._answers[operation]
        assert faults_of(arguments, model.input_shape) == []
        assert faults_of(answer, model.output_shape, ("Missing", "Invalid length")) == []
        yield answer

    def once_for_region(self, read):
        return read(self)

    once_for_account = once_for_region
