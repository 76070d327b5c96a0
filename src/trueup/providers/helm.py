"""Noise, secrets and guards of Helm releases."""

from trueup.model.drift.assessment import Stake
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard
from trueup.providers.traits import Caution, ProviderTraits, Setting, TypeTraits, Worse

PROVIDER = ProviderTraits(
    "helm",
    types={"helm_release": TypeTraits(holds_data=True)},  # a chart may hold volume claims
    settings=(Setting(Stake.SAFEGUARD, Worse.OFF, "^verify"),),
    # The provider plans nothing after `helm upgrade --set`, but it does read the new values.
    change_indicators=(Attributes("^metadata.values"),),
    # A chart names its values as it likes, so any of them may be a secret.
    secrets=(
        Attributes(
            "^values ^set.value ^set_list.value ^set_sensitive.value ^metadata.values "
            "^metadata.notes ^manifest ^resources"
        ),
    ),
    cautions=(
        Caution(
            Guard.ROLLBACK,
            "would change, and Helm would run the chart's hooks and migrations again",
            "^version ^chart",
        ),
    ),
)
