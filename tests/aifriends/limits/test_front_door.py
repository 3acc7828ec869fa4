"""Sizes, headers, host names and proxies, through the real server."""

import re
import secrets

import httpx
import pytest

from tests.aifriends.players.visitors import PASSWORD, twice
from tests.players import error

MEGABYTE = 1024 * 1024


def connect(url, **options):
    return httpx.Client(base_url=url, trust_env=False, verify=False, **options)


def guests_until_refused(http, forwarded_for):
    for number in range(100):
        headers = {"X-Forwarded-For": forwarded_for.format(number)}
        if http.post("/api/players/guest", json={}, headers=headers).status_code == 429:
            return number
    return None


@pytest.mark.parametrize("path", ["/api/chat", "/account/sign-in"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_however_it_is_sent(player, path, chunked):
    parts = [b" " * (MEGABYTE // 4)] * 5
    response = player.http.post(path, content=iter(parts) if chunked else b"".join(parts))
    assert ("Transfer-Encoding" in response.request.headers) == chunked
    assert "1 MB" in error(response, 413)["message"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_within_the_limit_is_read_however_it_is_sent(player, chunked):
    parts = [b'{"nickname":', b" " * (MEGABYTE - 100), b'"Mina"}']
    content = iter(parts) if chunked else b"".join(parts)
    response = player.http.patch("/api/players/me", content=content, headers={"Content-Type": "application/json"})
    assert response.json()["data"]["nickname"] == "Mina"


def test_an_upload_may_be_larger(player):
    assert player.upload(b'{"is_user": true, "mes": "hello"}' + b" " * 2 * MEGABYTE).status_code == 201


@pytest.mark.parametrize("path", ["/", "/account/sign-in", "/admin/login/", "/api/docs", "/api/soulmates", "/nowhere"])
def test_no_answer_may_run_foreign_or_inline_script_or_be_framed(player, path):
    rules = dict(rule.split(" ", 1) for rule in player.http.get(path).headers["Content-Security-Policy"].split("; "))
    assert rules.get("script-src", rules["default-src"]) == rules["form-action"] == "'self'"
    assert rules["frame-ancestors"] == rules["object-src"] == rules["base-uri"] == "'none'"


def test_a_foreign_host_is_told_the_fix_and_a_probe_is_answered(site):
    with connect(site, headers={"Host": "192.0.2.7:8000"}) as http:
        for path in ("/", "/admin/", "/api/soulmates"):
            assert (http.get(path).status_code, "ALLOWED_HOSTS" in http.get(path).text) == (400, True)
        assert http.get("/healthz").json()["status"] in ("ok", "starting")


def test_a_forwarded_address_is_ignored_by_default(program):
    with connect(program(RATE_LIMITS=None).serve().url) as http:
        assert 60 <= guests_until_refused(http, "192.0.2.{}") < 70


def test_behind_a_proxy_that_ends_tls(program):
    server = program(HTTPS="on", SECRET_KEY=secrets.token_urlsafe(50), ALLOWED_HOSTS="chat.example", RATE_LIMITS=None)
    check = server.run("check", "--deploy", "--fail-level", "WARNING")
    assert check.returncode == 0, check.stderr
    with connect(server.serve().url, headers={"Host": "chat.example"}) as http:
        assert http.get("/account/sign-up").headers["Location"] == "https://chat.example/account/sign-up"
        http.headers["X-Forwarded-Proto"] = "https"
        page = http.get("/account/sign-up")
        assert "max-age" in page.headers["Strict-Transport-Security"]
        http.headers["Cookie"] = f"csrftoken={page.cookies['csrftoken']}"
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
        form = {"csrfmiddlewaretoken": token, "username": "mina", "adult": "on"} | twice(PASSWORD)
        assert http.post("/account/sign-up", data=form, headers={"Origin": "https://other.example"}).status_code == 403
        done = http.post("/account/sign-up", data=form, headers={"Origin": "https://chat.example"})
        assert done.headers["Location"] == "/soulmates/"
        assert all("Secure" in cookie for cookie in done.headers.get_list("Set-Cookie"))

        # The client wrote the first address, and the proxy added the second.
        assert 60 <= guests_until_refused(http, "192.0.2.{}, 198.51.100.1") < 70
        assert 60 <= guests_until_refused(http, "2001:db8::{}") < 70
        assert guests_until_refused(http, "203.0.113.{}") is None


def test_two_servers_share_one_allowance(program, redis_url):
    first, second = (program(RATE_LIMITS=None, REDIS_URL=redis_url).serve() for _ in range(2))
    with connect(first.url) as one, connect(second.url) as other:
        assert guests_until_refused(one, "192.0.2.1") >= 60
        assert guests_until_refused(other, "192.0.2.1") <= 1
