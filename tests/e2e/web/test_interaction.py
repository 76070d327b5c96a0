"""What only a browser shows: Back, Enter, double clicks, small screens and accessibility."""

import json
import os
import re
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import new_page, press
from tests.support.busy import fill
from tests.support.dashboard import PAGES, served
from tests.support.decisions import project_with, stored, trail
from tests.support.history import drift, exposure, scanned
from tests.support.own_environment import install_apart
from trueup.demo.lab import free_port, listening
from trueup.model.access import Role
from trueup.model.clock import now
from trueup.report import formats
from trueup.scan.stored import list_findings
from trueup.service import tokens
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.triage.decisions import approvals

PHONE = {"width": 375, "height": 720}
WIDEST = "document.documentElement.scrollWidth"


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


@pytest.fixture
def url(project):
    with served(lambda _: project) as address:
        yield address


@pytest.fixture
def token(store):
    return tokens.issue(store, "lee", Role.APPROVER, "test")


def violations(page):
    found = Axe().run(page).response["violations"]
    return [(rule["id"], [node["html"] for node in rule["nodes"][:3]]) for rule in found]


def test_after_back_a_tick_is_still_on_its_finding(browser, project, url, token):
    first, second = drift("a"), drift("b")
    scanned(project, first, second)
    with new_page(browser, url, token) as page:
        page.goto("/findings")
        page.get_by_label("Select aws_instance.a").check()
        page.get_by_role("link", name="aws_instance.a").click()
        page.wait_for_url(f"**/{first.id}")
        scanned(project, first, second, exposure("c"))
        page.go_back()
        expect(page.locator("[data-row]")).to_have_count(3)
        page.get_by_label("Reason").fill("known")
        page.get_by_role("button", name="Acknowledge").dblclick()
        expect(page.get_by_role("status")).to_have_text("Acknowledged 1 finding.")
    assert stored(project, first.id).status == "acknowledged"
    assert trail(project, "decision") == ["acknowledged"]


@pytest.mark.parametrize("script", [True, False])
def test_enter_assigns_an_owner_and_gives_no_verdict(browser, project, url, token, script):
    finding = fill(project, 0)
    with new_page(browser, url, token, java_script_enabled=script) as page:
        page.goto("/approvals")
        page.get_by_label("Comment").fill("No")
        page.keyboard.press("Enter")
        page.goto("/findings")
        page.get_by_label(f"Select {finding.address}").check()
        page.get_by_label("Reason").fill("theirs")
        page.get_by_label("New owner").fill("data")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("Assigned 1 finding.")
    assert stored(project, finding.id).status == "open"
    with project.store.read() as connection:
        assert approvals.get(connection, "ab12cd34").state == "pending"


def test_a_double_click_signs_in_and_an_older_tab_signs_out(browser, url, token):
    with new_page(browser, url) as page:
        older = page.context.new_page()
        for tab in (older, page):
            tab.goto("/")
            tab.get_by_label("Token").fill(token)
            tab.get_by_role("button", name="Sign in with a token").dblclick()
            expect(tab.get_by_role("heading", name="Overview")).to_be_visible()
            if tab is older:
                page.context.clear_cookies()
        press(older, "Sign out")
        older.wait_for_url("**/sign-in")
        page.reload()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.mark.parametrize(
    "screen", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}]
)
def test_every_page_passes_axe_fits_its_screen_and_shows_no_markup(
    browser, project, url, token, screen
):
    finding = fill(project, 6)
    since = (now() - timedelta(minutes=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    faults = {}
    with new_page(browser, url, token, **screen) as page:

        def check():
            found = violations(page)
            found += re.findall(r'`|\s--[a-z]+|\{"', page.inner_text("body"))
            if page.evaluate(WIDEST) > page.viewport_size["width"]:
                found.append("wider than the screen")
            if found:
                faults[page.url] = found

        paths = ("/sign-in", "/findings/none", f"/scans?since={since}", f"/findings/{finding.id}")
        for path in (*PAGES, *paths):
            page.goto(path)
            check()
        live = page.locator(".sides td").last.bounding_box()
        assert live["x"] + live["width"] <= page.viewport_size["width"]
        page.get_by_label("Reason for the exception").fill("a test")
        press(page, "Preview exception")
        page.wait_for_url("**/previews/*")
        check()
    assert faults == {}


def test_the_html_report_shows_the_live_value_on_a_phone(browser, project):
    scanned(project, drift("a_rather_long_name_for_an_instance"))
    with new_page(browser, "http://127.0.0.1", viewport=PHONE) as page:
        page.set_content(formats.render_html(list_findings(project, FindingFilter()).result))
        page.locator("summary").click()
        live = page.locator("[data-label=Live]")
        expect(live).to_be_in_viewport(ratio=1)
        assert live.bounding_box()["width"] > 250 and page.evaluate(WIDEST) <= PHONE["width"]
        assert violations(page) == []


def test_single_sign_on_with_a_provider_that_others_wrote(browser, store, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_OIDC_SECRET", "a-client-secret")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    # It uses what newer releases of Authlib have dropped.
    program = install_apart("oidc-provider-mock==0.3.4", "authlib==1.6.5") / "oidc-provider-mock"
    port = free_port()
    user = json.dumps({"sub": "one", "email": "sre@example.com", "groups": ["sre"]})
    command = [str(program), "--host", "127.0.0.1", "--port", str(port), "--user-claims", user]

    def project_at(url):
        issuer = f"http://127.0.0.1:{port}"
        oidc = {"issuer": issuer, "client_id": "trueup", "roles": {"operator": "sre"}}
        return project_with(store, tmp_path, dashboard={"url": url, "oidc": oidc})

    with (
        listening(command, port, os.environ),
        served(project_at) as url,
        new_page(browser, url) as page,
    ):
        page.route("https://**", lambda route: route.abort())  # its pages name a style sheet
        for button, said in (("Deny", "did not let you in"), ("one", "sre@example.com")):
            page.goto("/audit")
            page.get_by_role("link", name="single sign-on").click()
            press(page, button)
            expect(page.locator("body")).to_contain_text(said)
        assert page.url == f"{url}/audit" and "operator" in page.inner_text("nav footer")
