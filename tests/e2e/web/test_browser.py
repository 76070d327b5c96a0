"""The dashboard in headless Chromium."""

import json
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.browser import new_page, press
from tests.support.busy import fill
from tests.support.dashboard import PAGES, served
from tests.support.decisions import project_with
from tests.support.identity_provider import CLIENT, SECRET, new_key, run_provider
from tests.support.service import Fleet, eventually, open_port
from trueup.model.access import Role
from trueup.service import tokens
from trueup.store.database import Store

MARKUP = "\"'><img src=x onerror=alert(1)><b id=planted>"
NETWORK = """
resource "aws_security_group" "api" { name = "api" }
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}
"""
LOGS = """
resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = 30
}
"""
QUIET = """
inventory: {enabled: false}
attribution: {enabled: false}
config_rules: false
events: {poll: false}
schedules: {cron: "0 0 1 1 *"}
"""
CONFIG = QUIET + "rules: {match: {category: network}, remedy: two-person}"


def open_ssh_and_rename(ec2, estate, name):
    """Makes both resources of NETWORK drift, and gives the group's id."""
    group, vpc = (
        estate.attributes("network", a)["id"] for a in ("aws_security_group.api", "aws_vpc.main")
    )
    open_port(ec2, group, 22)
    ec2.create_tags(Resources=[vpc], Tags=[{"Key": "Name", "Value": name}])
    return group


def open_ports(ec2, group):
    return ec2.describe_security_groups(GroupIds=[group])["SecurityGroups"][0]["IpPermissions"]


def test_one_person_asks_another_approves_and_the_port_is_closed(
    browser, lab, estate, postgres_url, tmp_path
):
    estate.deploy("network", NETWORK)
    estate.write("trueup.yaml", CONFIG)
    ec2 = lab.client("ec2")
    group = open_ssh_and_rename(ec2, estate, MARKUP)

    with Fleet(estate.root, tmp_path, {"TRUEUP_STORE": postgres_url}) as fleet:
        fleet.serve()
        fleet.settle()
        with Store(postgres_url) as store:
            lee, kim = (tokens.issue(store, name, Role.APPROVER, "test") for name in ("lee", "kim"))
        url = str(fleet.api.base_url.join("/"))
        with new_page(browser, url, lee) as asker, new_page(browser, url, kim) as second:
            asker.get_by_role("link", name="aws_vpc.main").click()
            expect(asker.locator(".differs")).to_have_text(json.dumps(MARKUP))
            expect(asker.locator("#planted")).to_have_count(0)
            press(asker, "Preview adopt")
            expect(asker.locator(".diff")).to_contain_text("onerror=alert(1)><b id=planted>")

            asker.goto("/findings")
            expect(asker.locator("[data-row]")).to_have_count(2)
            asker.get_by_label("Severity").select_option("critical")
            press(asker, "Filter")
            expect(asker).to_have_url(f"{url}findings?severity=critical")
            asker.locator("[data-row]").click()
            expect(asker.get_by_text("network/main.tf:2")).to_be_visible()
            finding = asker.url
            press(asker, "Preview revert")
            expect(asker.locator(".diff")).to_contain_text("- tcp 22 from 0.0.0.0/0")
            asker.get_by_label("Reason").fill("nobody needs SSH")
            press(asker, "Ask for approval")
            asker.get_by_role("link", name="Request").click()
            expect(asker.get_by_text("It waits for another person")).to_be_visible()
            assert open_ports(ec2, group)

            second.goto("/approvals")
            press(second, "Approve")
            expect(second.get_by_role("status")).to_contain_text("is approved")
            eventually(lambda: asker.goto(finding) and "Reverted</b>" in asker.content())
            expect(asker.locator("header .pill").last).to_have_text("resolved")
            assert not open_ports(ec2, group)

            def ask_for(action, change):
                asker.goto(finding)
                press(asker, f"Preview {action}")
                expect(asker.locator(".diff")).to_contain_text(change)
                asker.get_by_label("Reason").fill("agreed")
                press(asker, "Ask for approval")
                expect(asker.get_by_role("status")).to_contain_text("waits for a second person")

            def shows(words):
                return eventually(lambda: asker.reload() and words in asker.inner_text("main"))

            ask_for("undo", "+ tcp 22 from 0.0.0.0/0")
            second.goto("/approvals")
            press(second, "Approve")
            shows("and carried out")
            assert open_ports(ec2, group)

            # Automation would now leave it alone, for the undo and for the incident.
            second.goto("/incidents")
            second.get_by_label("The incident's name").fill("INC-1")
            second.get_by_label("What happened").fill("locked out")
            press(second, "Open an incident")
            second.get_by_label("What was changed").fill(finding.rpartition("/")[2])
            second.get_by_label("Reason", exact=True).fill("to get in")
            press(second, "Log the change")
            ask_for("revert", "- tcp 22 from 0.0.0.0/0")
            pause = fleet.api.post("/locks", json={"scope": "everything", "reason": "a freeze"})
            second.goto("/approvals")
            press(second, "Approve")
            assert shows("not carried out") and "a freeze" in asker.inner_text("main")
            fleet.api.delete(f"/locks/{pause.json()['id']}").raise_for_status()
            shows("and carried out")  # well before the ten minutes that a refusal rests
            assert not open_ports(ec2, group)

            asker.goto(f"/audit?subject={finding.rpartition('/')[2][:8]}")
            life = asker.locator("td:has-text('finding') > .pill").all_inner_texts()
            assert life[::-1] == ["detected", "resolved", "returned", "resolved"]


def test_an_operator_adopts_exempts_reverts_undoes_scans_and_imports(
    browser, lab, estate, tmp_path
):
    estate.deploy("network", NETWORK + LOGS)
    estate.write("trueup.yaml", QUIET)
    ec2, code = lab.client("ec2"), estate.root / "network/main.tf"
    group = open_ssh_and_rename(ec2, estate, "renamed")
    lab.client("logs").put_retention_policy(logGroupName="app", retentionInDays=90)

    def carry_out(page, action, button, start=None):
        press(page, start or f"Preview {action}")
        expect(page.get_by_role("button", name=button)).to_be_visible()
        page.get_by_label("Reason", exact=True).fill("agreed")
        press(page, button)
        ended = page.locator(".notice.good, .notice.critical")
        assert "good" in ended.get_attribute("class"), page.inner_text("main")

    def open_finding(page, address):
        page.goto("/findings?status=any")
        page.get_by_role("link", name=address).click()

    url = f"sqlite:///{tmp_path / 'service.db'}"
    with Fleet(estate.root, tmp_path, {"TRUEUP_STORE": url}) as fleet:
        fleet.serve()
        fleet.settle()
        with Store(url) as store:
            token = tokens.issue(store, "operator", Role.OPERATOR, "test")
        with new_page(browser, str(fleet.api.base_url.join("/")), token) as page:
            open_finding(page, "aws_vpc.main")
            carry_out(page, "adopt", "Edit the service's own checkout")
            assert 'Name = "renamed"' in code.read_text()

            open_finding(page, "aws_cloudwatch_log_group.app")
            page.get_by_label("The system that owns it").fill("log-archiver")
            carry_out(page, "exempt", "Edit the service's own checkout")
            assert "# Owned by log-archiver: agreed" in code.read_text()
            assert estate.plan_is_green("network")

            open_finding(page, "aws_security_group.api")
            carry_out(page, "revert", "Revert now")
            assert not open_ports(ec2, group)
            carry_out(page, "undo", "Undo now", start="Undo")
            assert [port["FromPort"] for port in open_ports(ec2, group)] == [22]

            # The same from a laptop, which has no code, no store and no AWS credentials.
            laptop = {"TRUEUP_SERVER": str(fleet.api.base_url), "TRUEUP_TOKEN": token}
            (port,) = fleet.items("/findings", type="aws_security_group")
            for fix, ports in (("revert", 0), ("undo", 1)):
                line = [sys.executable, "-m", "trueup", fix, port["id"][:8], "--apply", "--yes"]
                subprocess.run(line, cwd=tmp_path, env=laptop, check=True)
                assert len(open_ports(ec2, group)) == ports

            open_port(ec2, group, 23)
            page.goto("/workspaces")
            press(page, "Scan network")
            expect(page.get_by_role("status")).to_contain_text("has ended")
            page.get_by_role("link", name="3 open").click()
            page.get_by_label("Select all").check()
            carry_out(page, "import", "Edit the service's own checkout")
            expect(page.get_by_role("status")).to_contain_text("2 of 2 as resolved")
            expect(page.locator(".notice li")).to_contain_text("log_group.app: this is no import")


def test_markup_stays_text_on_every_page_and_the_keyboard_is_enough(browser, store, tmp_path):
    project = project_with(store, tmp_path)
    finding = fill(project, 20, MARKUP)
    token = tokens.issue(store, MARKUP, Role.ADMIN, "test")
    with served(lambda _: project) as url, new_page(browser, url, token) as page:
        for path in (*PAGES, f"/findings/{finding.id}", f"/findings?q={MARKUP}&owner={MARKUP}"):
            assert page.goto(path).status == 200
            assert page.locator("#planted, img[src=x]").count() == 0
            assert MARKUP in page.inner_text("body")

        page.goto("/")
        with page.expect_navigation():
            page.keyboard.type("gf")
        page.keyboard.type("/onerror")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.keyboard.type("jx")
        expect(page.get_by_text("1 selected")).to_be_visible()
        page.get_by_label("New owner").fill("data")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("Assigned 1 finding.")
        assert page.url.endswith("/findings?q=onerror")

        background = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(background)
        press(page, "Theme")
        page.reload()
        assert page.evaluate(background) != light


def test_single_sign_on_maps_groups_to_roles_and_trusts_only_a_sound_token(
    browser, store, tmp_path, monkeypatch
):
    monkeypatch.setenv("TRUEUP_OIDC_SECRET", SECRET)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    sre = {"email": "sre@example.com", "groups": ["staff", "sre"]}
    refusals = [
        ({"groups": ["guests"]}, "in no group"),
        ({"email_verified": False}, "not verified"),
        ({"email": "trueup"}, "no usable"),
        ({"nonce": "replayed"}, "provider failed"),
        ({"aud": "another-client"}, "provider failed"),
        ({"iss": "https://other.example"}, "provider failed"),
        ({"exp": 1}, "provider failed"),
    ]

    def project_at(url):
        roles = {"viewer": "staff", "approver": "sre", "admin": "root"}
        oidc = {"issuer": provider.issuer, "client_id": CLIENT, "roles": roles}
        return project_with(store, tmp_path, dashboard={"url": url, "oidc": oidc})

    def sign_in(claims):
        """Gives the text of the page at which it ends."""
        provider.claims = claims
        page.goto("/audit")
        page.get_by_role("link", name="single sign-on").click()
        press(page, "Continue")
        page.wait_for_url(f"{url}/**")
        return page.inner_text("body")

    with run_provider() as provider, served(project_at) as url, new_page(browser, url) as page:
        for fault, said in refusals:
            assert said in sign_in(sre | fault), fault
        provider.signs_with = new_key()
        assert "provider failed" in sign_in(sre)
        provider.signs_with = None
        page.goto("/sign-in/oidc/callback?code=a&state=not-ours")
        assert "did not start here" in page.inner_text("body")

        assert "sre@example.com\napprover" in sign_in(sre) and page.url == f"{url}/audit"
        press(page, "Sign out")
        page.wait_for_url("**/sign-in")
        provider.userinfo = {"groups": ["staff"]}
        assert "sre@example.com\nviewer" in sign_in({"email": sre["email"]})
