"""The files in deploy/. There is no Docker or systemd in a test, so those are only read."""

import re
import subprocess
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from playwright.sync_api import expect
from pytest_django.live_server_helper import LiveServer

from benchmarks.servers import free_port, is_listening, wait_for
from menshen.celery import TASKS
from tests.conftest import Api, need_program
from tests.moderation.console.site import PASSWORD, colleague

DEPLOY = Path(__file__).parents[2] / "deploy"
QUEUES = {queue for queue, _ in TASKS.values()}
NGINX_MAIN = """daemon off; master_process off; pid pid; error_log stderr; events {}
http { access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
       uwsgi_temp_path tmp; scgi_temp_path tmp; include site.conf; }"""


def compose_commands():
    lines = re.findall(r"<<: \*\w+\n +command: \[(.*)\]", (DEPLOY / "compose.yaml").read_text())
    return [line.split(", ") for line in lines]


def systemd_commands():
    wanted = re.findall(r"(menshen-\w+@?)(\w*)\.service", (DEPLOY / "systemd/menshen.target").read_text())
    commands = []
    for name, instance in [*wanted, ("menshen-milter", ""), ("menshen-spamd", "")]:
        unit = (DEPLOY / f"systemd/{name}.service").read_text().replace("%i", instance)
        commands += [line.split() for line in re.findall(r"ExecStart=\S+/menshen (.*)", unit)]
    return commands


@pytest.mark.parametrize("read_commands", [compose_commands, systemd_commands])
def test_every_process_is_run_with_a_valid_command_line(read_commands):
    commands = read_commands()
    for name, *arguments in commands:
        load_command_class(get_commands()[name], name).create_parser("menshen", name).parse_args(arguments)
    assert {command[0] for command in commands} >= {"migrate", "web", "beat"}
    assert {command[1] for command in commands if command[0] == "worker"} == QUEUES


@pytest.fixture
def proxy(transactional_db, https, tmp_path):
    """The HTTPS address of a web server behind the shipped configuration of nginx."""
    nginx, openssl = need_program("nginx"), need_program("openssl")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run([openssl, *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    web, port = LiveServer("127.0.0.1"), free_port()  # of its own, since middleware reads its settings once
    site = (DEPLOY / "nginx.conf").read_text()
    for shipped, local in {
        "127.0.0.1:8000": web.url.removeprefix("http://"),
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/menshen": tmp_path,
        "/var/log/nginx": tmp_path,
    }.items():
        assert shipped in site
        site = site.replace(shipped, str(local))
    (tmp_path / "site.conf").write_text(site)
    (tmp_path / "nginx.conf").write_text(NGINX_MAIN)

    with subprocess.Popen([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()
            web.stop()


@pytest.mark.only_on("sqlite")
def test_the_console_and_the_api_work_behind_nginx(proxy, browser, tmp_path):
    colleague("reviewer")
    with browser.new_context(locale="en", ignore_https_errors=True) as context:
        key = {"Authorization": f"Bearer {Api().secret}"}
        assert context.request.post(f"{proxy}/api/v1/moderate", data={"text": "a private word"}, headers=key).ok
        page = context.new_page()
        assert "strict-transport-security" in page.goto(f"{proxy}/admin/moderation/message/?text=private").headers
        page.fill("[name=username]", "reviewer")
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        expect(page.locator("#found")).to_contain_text("a private word")
        assert {cookie["secure"] for cookie in context.cookies()} == {True}
    log = (tmp_path / "menshen.log").read_text()
    assert "/admin/login/" in log and "private" not in log
