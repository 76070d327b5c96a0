"""Ways in which a secret is written, and every place where one might come out."""

import json

from tests.support.dashboard import PAGES, Person
from trueup.model.access import Role

FORMATS = ("table", "markdown", "sarif", "html", "csv", "json")
# `§` stands for a secret of letters only, which has no mark and no telling shape.
TEXTS = (
    "run --password=§ --verbose",
    "run --db-password § --verbose",
    "java -Dspring.datasource.password=§ -jar app.jar",
    "export API_TOKEN='§'",
    "STRIPE_KEY=§",
    "adminPassword: §\nreplicas: 2",
    "auth:\n  password: |\n    §\n",
    "- name: DB_PASSWORD\n  value: §",
    'master_password = "a §"',
    'sent {"clientSecret":"§"}',
    r'sent "{\"clientSecret\":\"§\"}"',
    '{Username:"app" Password:"§"} was refused',
    "<password>§</password>",
    "Server=db;User Id=app;Pwd=§;",
    "Endpoint=sb://bus.example.test/;SharedAccessKey=§",
    "jdbc:postgresql://db/main?user=app&password=§",
    "postgres://app:§@db/main",
    "postgres://app:a@§@db/main",
    "redis://:§@cache:6379",
    "app:§@tcp(db:3306)/main",
    "https://files.example.test/a.zip?sv=2024&sig=§",
    "https://fn.example.test/api/run?code=§abcd",
    "Authorization: Bearer §abcd",
    "curl -s -u app:§ https://example.test",
    "redis-server --requirepass §",
    "port 6379\nrequirepass §\n",
    'args = ["--password", "§", "--port", "1"]',
    "redis-cli -h cache -a § ping",
    "keytool -list -storepass §",
    "mysql -u app -p§ main",
    "ALTER ROLE app PASSWORD '§'",
    "ghp_§0123456789",
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n§\n-----END RSA PRIVATE KEY-----",
)


def on_the_dashboard(project, ids):
    """Every page and API answer that could show these findings."""
    person = Person(project, role=Role.ADMIN)
    pages = [*PAGES, *(f"/findings/{name}" for name in ids)]
    calls = ["/api/v1/findings", *(f"/api/v1/findings/{name}" for name in ids), "/metrics"]
    bearer = {"Authorization": f"Bearer {person.token}"}
    answers = [person.get(path) for path in pages]
    answers += [person.get(path, headers=bearer) for path in calls]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.text for answer in answers)


def in_the_work_folder(root):
    """The store's every table, and whatever else was left there."""
    files = (file for file in (root / ".trueup").rglob("*") if file.is_file())
    return "".join(file.read_bytes().decode("latin-1") for file in files)


def in_every_format(run, *arguments):
    """`run` gives a command's output. Gives all that was printed, and the JSON report."""
    outputs = [run(*arguments, "--format", name) for name in FORMATS]
    return "".join(outputs), json.JSONDecoder().raw_decode(outputs[-1])[0]
