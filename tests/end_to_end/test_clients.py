"""Real clients against a running server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import openai
import pytest
import standardwebhooks
from playwright.sync_api import expect

from benchmarks.servers import wait_for
from tests.conftest import need_program
from tests.installation import ROOT
from tests.receiver import Receiver

EXAMPLES = re.findall(r"```(sh|python|js)\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=[language for language, _ in EXAMPLES])
def test_the_docs_examples_run(site, language, code):
    if language == "js":
        command = [need_program("node", "nodejs"), "--input-type=module", "-e", code]
    else:
        command = ["bash" if language == "sh" else sys.executable, "-c", code]
    environment = {**os.environ, "MENSHEN_URL": site.url, "MENSHEN_KEY": site.key}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert "低价***" in done.stdout, done.stderr


def test_the_openai_sdk_accepts_every_answer(site):
    client = openai.OpenAI(base_url=f"{site.url}/v1", api_key=site.key, _strict_response_validation=True)
    clean, illicit = client.moderations.create(
        input=["明天见", "本公司代开发票"], model="omni-moderation-latest"
    ).results
    assert (clean.flagged, illicit.flagged, illicit.verdict["hits"][0]["word"][:2]) == (False, True, "代开")
    with pytest.raises(openai.BadRequestError) as refused:
        client.moderations.create(input="a", extra_body={"scene": "nowhere"})
    assert (refused.value.code, refused.value.param) == ("unknown_scene", "scene")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").moderations.create(input="a")


def test_a_chunked_body_is_read(site):
    headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}
    pieces = iter([b'{"text": "', b"a" * 90_000, b'"}'])
    assert len(httpx.post(f"{site.url}/api/v1/moderate", content=pieces, headers=headers).json()["masked"]) == 90_000


@pytest.mark.parametrize("parameter", ["charset=utf-8", "charset=hex", "x*=bogus''%41"])
def test_parameters_of_the_content_type_are_ignored(site, parameter):
    headers = {"Authorization": f"Bearer {site.key}", "Content-Type": f"application/json; {parameter}"}
    assert (
        httpx.post(f"{site.url}/api/v1/moderate/batch?a", content='{"items": []}', headers=headers).status_code == 200
    )


def test_schemathesis_finds_no_server_error_and_no_breach_of_the_schema(site, tmp_path):
    key = site.run("create_api_key", "fuzzer", "--scope=trusted", "--scope=lexicon").stdout.strip()
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    checks += ",negative_data_rejection"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{site.url}/api/openapi.json",
        f"--checks={checks}",
    ]
    command += ["-H", f"Authorization: Bearer {key}", "--seed=1", "--phases=fuzzing", "--max-examples=12"]
    done = subprocess.run([*command, "--suppress-health-check=all"], cwd=tmp_path, capture_output=True, text=True)
    site.run("import_lexicon", "--starter")  # it may have deleted words that other tests rely on
    assert done.returncode == 0, done.stdout


def test_the_interactive_docs_load_from_this_server_alone(site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{site.url}/api/docs")
    expect(page.get_by_text("Moderate a batch")).to_be_visible()
    assert all(url.startswith((site.url, "data:")) for url in requested)


def test_a_stuck_receiver_delays_no_scoring_and_a_killed_sender_loses_no_event(site, page):
    receiver = Receiver().start()
    site.sign_in(page)
    page.goto(f"{site.url}/admin/moderation/apikey/add/")
    page.fill("[name=name]", "listener")
    page.get_by_role("button", name="Create the key").click()
    key = page.inner_text("#secret")
    page.goto(f"{site.url}/admin/moderation/webhook/add/")
    page.select_option("[name=client]", label="listener")
    page.fill("[name=url]", receiver.url)
    page.click("[name=_continue]")
    verifier = standardwebhooks.Webhook(page.get_by_text("whsec_").inner_text())

    receiver.may_answer.clear()
    sent = {site.score_later("你好", key=key)["id"]}
    wait_for(lambda: receiver.requests)
    sent |= {site.score_later("你好", key=key)["id"] for _ in range(3)}
    site.child("worker delivery").kill()
    receiver.stop()
    receiver.requests.clear()
    receiver.start()
    wait_for(lambda: {verifier.verify(*request)["data"]["id"] for request in receiver.requests} == sent, 90)
    receiver.stop()

    page.goto(f"{site.url}/admin/moderation/apikey/")
    page.get_by_role("row", name="listener").get_by_role("checkbox").check()
    page.select_option("[name=action]", "revoke")
    page.get_by_role("button", name="Run").click()
    wait_for(lambda: site.call("/api/v1/decisions", key=key)[0] == 401)
