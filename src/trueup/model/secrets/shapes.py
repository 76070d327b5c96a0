"""Find credentials by how they look: a vendor's format, or a long random part of a URL or command.

Each function gives the spans of a text that are secret. `is_identifier` names the random-looking
values that are public, and that people need to read.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

Span = tuple[int, int]

# Where a shape has a group, only the group is secret. detect-secrets has none of these, or only
# matches their start.
_SHAPES = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[^-]|-(?!----))*(?:-----END [A-Z0-9 ]*-----)?"
    r"|PuTTY-User-Key-File-\d[\s\S]*"
    r"|://([^\s/:@]{0,200}:(?!\d{1,5}[/?])(?!\*\*\*@)[^\s\"']{1,200})@"
    r"|(?:https?|amqps?|wss?|rediss?|nats)://([\w-]{20,200})@"
    r"|:([^\s:]{1,200})@tcp\("
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-\d|[sr]k_(?:live|test)_|whsec_|GOCSPX-"
    r"|hvs\.|ya29\.|AGE-SECRET-KEY-)[\w.-]{10,}"
    r"|\b(?:AIza|npm_|pypi-|dop_v1_|SG\.|sk-(?:proj|ant)-|trueup_[0-9a-f]{12}_)[\w.-]{30,}"
    r"|\b\w{14}\.atlasv1\.[\w=-]{30,}"
    r"|(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks|webhook\.office\.com)/([\w/@-]+)"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+"
    r"|\b(?:Bearer|Basic) (?![a-z]+(?:[\s.,]|$))([\w.~+/=-]{8,})"
    r"|(?i:[?&](?:code|key|[\w-]{0,10}signature)=)([^\s&\"']{8,})"
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =][^\s:]{1,100}:(\S+)"
    r"|\b(?:mysql\w*|mariadb|mongo\w*|sshpass|(?:docker|podman|az) login)\b"
    r"[^\n]{0,200}? -p ?([^\s-]\S*)"
    r"|\b(?:redis|valkey)-cli\b[^\n]{0,200}? -a (\S+)"
    r"|(?i:identified by) '([^']+)'"
)
# Half of a key pair. It is also the key's name in AWS, so names keep it.
ACCESS_KEY_ID = re.compile(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b")

# detect-secrets' plugins that know a token by itself. The others need a keyword beside it, which
# `text.py` looks for, or match what is public, such as an IP address.
_VENDORS = {
    "artifactory": "ArtifactoryDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_LONG_WORD = re.compile(r"[\w+/=.:-]{24,}")
_LONGEST_TOKEN = 2000
_TOKEN_RUN = re.compile(r"[A-Za-z0-9]{20}|[a-z][A-Z]\w{0,3}\d|[A-Z]\d{1,3}[a-z]")

_URL = re.compile(r"://(?P<host>[^\s/?#\"'<>]{1,300})(?P<rest>[/?#][^\s\"'<>]{20,})")
_URL_PART = re.compile(r"[A-Za-z0-9][\w+%~-]{19,}")
# Their paths name tenants, clusters, queues, keys' versions and objects, and open nothing.
_HOSTS_OF_IDS = re.compile(
    r"^(oidc\.eks|sqs|cognito-idp)\.[\w.-]+\.amazonaws\.com|(^|\.)s3[\w.-]*\.amazonaws\.com"
    r"|(login\.microsoftonline\.com|management\.azure\.com|\.windows\.net|\.azure\.net)$"
    r"|\.(googleapis|aks\.azure|console\.aws\.amazon)\.com$"
)
_SCHEMES_OF_OBJECTS = ("s3", "gs", "oci", "docker", "file")
_AFTER_A_FLAG = re.compile(
    r"(?<![\w-])(--?[A-Za-z][\w.-]{0,60})[ =]+[\"']?([\w+/=-]{20,})(?![\w+/=:@-])"
)
_ARGUMENT = re.compile(r"(?<![^\s\"'=])[A-Za-z0-9][\w+/-]{19,}={0,2}(?![^\s\"';,])")
_NAMES_AN_ID = re.compile(
    r"(?i:(?<![a-z])(?:ids?|uuid|guid|name|tenants?|subscriptions?|zones?|accounts?|cluster"
    r"|public[-_]?key)|(?<=[a-z])(?-i:Id))[\"'\s=/]*$"
)
_NAMES_A_DIGEST = re.compile(
    r"(?i)git|commit|\b(ref|rev|tag|blob|tree|raw|archive)s?\b|sha|digest|revision|checksum|hash"
    r"|version|image|release|build|thumbprint|fingerprint"
)
_PATH = re.compile(r"(?:^|/)[a-z_-]{3,}/[a-z_-]{3,}")  # base64 has slashes too
_CONTEXT = 100

_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_RUN = re.compile(r"[A-Za-z0-9]{20,}")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPEAKABLE = re.compile(
    r"(?i)\d[a-z]{1,5}\d+[a-z]{1,5}\d|(?=\d{0,15}[a-f])(?=[a-f]{0,15}\d)[\da-f]{16}"
    r"|[b-df-hj-np-tv-xz]{7}"
)
_NUMBER = re.compile(r"\d+")
_RARE_LETTER = re.compile(r"(?i)[jqxz]")
_EC2_KIND = (
    "(?:vpc|vpce|subnet|sg|sgr|i|ami|vol|snap|eni|igw|nat|rtb|acl|tgw|pcx|lt|fs|fsap|eipalloc|pl)"
)
_MADE_UP_BY_EC2 = re.compile(
    r"(?:arn:aws:ec2:[a-z]{2}-[a-z]+-\d:\d{12}:[a-z]+(?:-[a-z]{1,9})?/)?"
    rf"{_EC2_KIND}-[0-9a-f]+"
)
_IDENTIFIER = re.compile(
    r"arn:aws[\w-]*:[\w-]+:[\w-]*:(?:\d{12}|aws)?:[\w+=,.@:/*!$-]+"
    rf"|{_EC2_KIND}"
    r"-[0-9a-f]{8}(?:[0-9a-f]{9})?"
    r"|/subscriptions/[0-9a-f-]{36}(?:/[\w.()-]+)*"
    r"|projects/[\w.:-]+(?:/[\w.@-]+/[\w.@-]+)+"
    r"|(?:[\w.:/-]+@)?sha256:[0-9a-f]{64}"
    r"|(?:ssh-(?:rsa|ed25519)|ecdsa-sha2-\w+) AAAA[\w+/=]+(?: [\w.@-]+)?\s*"
    r"|(?:-----BEGIN (?:(?:RSA )?PUBLIC KEY|CERTIFICATE)-----[\w+/=\s]+-----END [A-Z ]+-----\s*)+"
)


def is_identifier(text: str) -> bool:
    """Whether the whole text is an ARN, a cloud's id, an image's digest or a public key."""
    return _IDENTIFIER.fullmatch(text) is not None


def credentials(text: str) -> Iterator[Span]:
    if _MADE_UP_BY_EC2.fullmatch(text):  # the commonest texts of all, and no person chose any part
        return
    for found in _SHAPES.finditer(text):
        yield found.span(found.lastindex or 0)
    for word in _LONG_WORD.finditer(text):
        if len(word[0]) < _LONGEST_TOKEN and _TOKEN_RUN.search(word[0]):
            yield from ((word.start() + a, word.start() + b) for a, b in _vendor_tokens(word[0]))


def _vendor_tokens(word: str) -> Iterator[Span]:
    for rule in _vendor_rules():
        for found in rule.finditer(word):
            is_inside_a_word = found[0][0].isalnum() and word[: found.start()][-1:].isalnum()
            if not is_inside_a_word and looks_random(found[0]):
                yield found.span()


@cache
def _vendor_rules() -> tuple[re.Pattern[str], ...]:
    """Only the patterns are used, so no plugin ever tries a token against its vendor.

    Importing them takes a tenth of a second, which a scan pays only once it meets a long word.
    """
    plugins = (
        getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        for module, name in _VENDORS.items()
    )
    return tuple(rule for plugin in plugins for rule in plugin.denylist)


def random_parts(text: str) -> Iterator[Span]:
    """The long random parts of URLs, and the long random values of flags."""
    for url in _URL.finditer(text) if "://" in text else ():
        start, end = url.span("rest")
        is_an_object = text.endswith(_SCHEMES_OF_OBJECTS, 0, url.start())
        if is_an_object or _HOSTS_OF_IDS.search(url["host"]):
            start += len(url["rest"].partition("?")[0])
        for part in _URL_PART.finditer(text, start, end):
            is_a_file = text.startswith(".", part.end()) and _DIGEST.fullmatch(part[0])
            if not is_a_file and _is_a_token(text, *part.span()):
                yield part.span()
    for flag in _AFTER_A_FLAG.finditer(text) if "-" in text else ():
        if _is_a_token(text, *flag.span(2)):
            yield flag.span(2)


def random_arguments(text: str, before: str) -> Iterator[Span]:
    """The long random words of a text that is known to be a command line or a header's value.

    `before` is the argument that precedes the text, which may say that it is an id.
    """
    if (
        text.startswith("/") and " " not in text and not is_identifier(text)
    ):  # the path of a URL, with no host
        host = "://host"
        yield from ((a - len(host), b - len(host)) for a, b in random_parts(host + text))
        return
    lead = f"{before[-_CONTEXT:]} "
    command = lead + text
    for word in _ARGUMENT.finditer(command, len(lead)):
        is_a_commit = len(word[0]) == 40 and _DIGEST.fullmatch(word[0])
        if not is_a_commit and _is_a_token(command, *word.span()):
            yield word.start() - len(lead), word.end() - len(lead)


def _is_a_token(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    if not looks_random(word) or is_identifier(word) or _PATH.search(word):
        return False
    before = text[max(start - _CONTEXT, 0) : start]
    if _NAMES_AN_ID.search(before) or before.endswith(("ssh-rsa ", "ssh-ed25519 ")):
        return False
    return not (_DIGEST.fullmatch(word) and _NAMES_A_DIGEST.search(before))


def _is_noise(run: str) -> bool:
    oddities = len(_NUMBER.findall(run)) + len(_RARE_LETTER.findall(run))
    letters = _NUMBER.sub("", run).lower()
    # Two letters in five of English are vowels, and one in five of a generator's.
    lacks_vowels = len(letters) >= 14 and sum(map(letters.count, "aeiou")) < 0.27 * len(letters)
    return oddities >= 4 or lacks_vowels or _UNSPEAKABLE.search(run) is not None


def looks_random(word: str) -> bool:
    """Whether a generator made it. Names are words and numbers, which change kind only seldom."""
    if _UUID.search(word) or any(map(_is_noise, _RUN.findall(word))):
        return True
    if word.lower() == word or word.upper() == word:
        return False
    syllables = _SYLLABLE.findall(word)
    return sum(map(len, syllables)) < 2.8 * len(syllables)
