"""Tell from a name whether its value is a secret."""

import re
from functools import lru_cache

_KINDS_OF_KEY = (
    "private|api|access|licen[cs]e|account|signing|shared|master|primary|secondary|client|app"
    "|instrumentation|subscription|routing|integration|auth|admin|session|storage|raw|sas|hmac|tls"
)
_JOINED_PASSWORD = r"(require|store|key|db|root|admin|user|bind|smtp|ssh|master)(pass|pwd?|auth)"
_SECRET = re.compile(
    r"pass(word|wd|phrase|code)|secret|token|credential|authorization"
    r"|(^|_)(pass|pwd?|psk|pat|dsn|auth|creds?|jwt|sig|salt)(_b64|_base64)?$"
    rf"|{_JOINED_PASSWORD}$|(^|_)pin(_?code)?$"
    rf"|({_KINDS_OF_KEY})_?key|conn(ection)?_?(str|url|uri)"
    r"|user_?data|custom_data|startup_script|webhook_ur[il]|kube_?config|dockerconfigjson"
)
# Names of things about a secret, which hold none.
_ABOUT_A_SECRET = re.compile(
    r"_(arns?|ids?|names?|policy|length|enabled|required|version|validity|units?|age|type|ttl|mode"
    r"|prevention|endpoint|status|count|permissions|ref|days|seconds|date|method|issuer|file"
    r"|source|expression|format|algorithm|lifetime|duration|expiry|expiration|timeout|limit"
    r"|scopes?|revocation|authentication|fingerprint|thumbprint|usage|encryption|on_change|stdin)$"
    r"|^(http_tokens|binary_authorization|manage_|require_(?!pass$)|allow_|secret_scanning)"
    r"|^(enable|disable|no|skip)_|(^|_)public_key(_pem|_openssh)?$"
)
_SERVICE_NAMES = re.compile(r"secrets?_?manager")
_VARIABLE_KEY = re.compile(r"[A-Z0-9_]+(?<!PUBLIC)(?<!KMS)_KEY")  # STRIPE_KEY, but not hash_key
_PASSWORD = re.compile(
    rf"(pass(word|wd|phrase|code)|(^|_)(pass|pwd|pin)|{_JOINED_PASSWORD})(_wo|_?\d)?$"
)
# As the name of an attribute these are settings. As a header's, they sign a caller in.
_SECRET_HEADER = re.compile(r"(^|_)(cookie|verify|signature|key)$")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """A name with a namespace, such as `app:db_password`, is secret if any part of it is."""
    return any(map(_is_secret_part, re.split(r"[:/]", name)))


@lru_cache(maxsize=4096)
def is_password_name(name: str) -> bool:
    """Whether it plainly names a password. `secret` and `token` often hold a thing's name."""
    return is_secret_name(name) and _PASSWORD.search(_words(name.replace("/", "_"))) is not None


def is_secret_header(name: str) -> bool:
    return is_secret_name(name) or _SECRET_HEADER.search(_words(name)) is not None


def _is_secret_part(name: str) -> bool:
    words = _words(name)
    if _ABOUT_A_SECRET.search(words):
        return False
    return bool(_SECRET.search(_SERVICE_NAMES.sub("", words)) or _VARIABLE_KEY.fullmatch(name))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-.\s]", "_", name.strip()).lower()
