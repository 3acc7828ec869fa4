"""deploy/nginx.conf, on real nginx."""

import json
import threading

from tests.fakes.model_server import Reply
from tests.players import data, error, history, until
from tests.production.cluster import METRICS_TOKEN, client, get
from tests.production.witness import in_mid_reply

MEGABYTE = 1024 * 1024


def test_the_first_words_arrive_while_the_model_is_still_writing(cluster, witness):
    gate = threading.Event()
    cluster.model.script = [Reply("잘 자 " * 100 + "!", hold=gate)]
    events = witness.stream("안녕")
    assert next(events)[0] == "delta"
    assert cluster.model.open_streams == 1
    gate.set()
    assert list(events)[-1][1]["aiMessage"] == "잘 자 " * 100 + "!"


def test_a_form_passes_the_csrf_check_and_its_session_works_on_every_server(cluster):
    with client(cluster.url, Origin=cluster.url) as browser:
        page = browser.get("/start/")
        assert "max-age=" in page.headers["Strict-Transport-Security"]
        form = {"adult": "on", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        assert browser.post("/start/", data=form).status_code == 302
        cookie = f"sessionid={browser.cookies['sessionid']}"
    assert len({data(get(web.url + "/api/players/me", Cookie=cookie))["playerId"] for web in cluster.webs}) == 1


def test_plain_http_is_sent_to_https(cluster):
    assert get(f"http://127.0.0.1:{cluster.plain_port}/start/").headers["Location"] == "https://127.0.0.1/start/"


def test_a_client_is_limited_by_its_own_address_whatever_it_claims(cluster):
    def join(http, claim):
        return http.post("/api/players/guest", json={"adult": True}, headers={"X-Forwarded-For": claim}).status_code

    with client(cluster.url, "127.0.0.2") as eager, client(cluster.url, "127.0.0.3") as neighbour:
        assert any(join(eager, f"192.0.2.{n}") == 429 for n in range(100))
        assert join(neighbour, "127.0.0.2") == 201


def test_large_files_pass_and_oversized_requests_get_the_envelope(witness):
    assert data(witness.upload(history("Hi", "> Hello") + b" " * 49 * MEGABYTE), 201) == {"imported": 2}
    assert error(witness.upload(b" " * 52 * MEGABYTE), 413)["code"] == "TOO_LARGE"
    assert error(witness.send("a" * 3 * MEGABYTE), 413)["code"] == "TOO_LARGE"


def test_metrics_stay_behind_the_proxy_even_with_the_token(cluster):
    for path in ("/metrics", "//metrics", "/%6detrics"):
        assert get(cluster.url + path, Authorization=f"Bearer {METRICS_TOKEN}").status_code == 404


def test_one_id_joins_the_proxys_line_to_the_servers(cluster, witness):
    request = witness.send("Hi").headers["X-Request-ID"]

    def lines():
        output = "".join(web.output for web in cluster.webs)
        return {
            entry["logger"]: entry for line in output.splitlines() if request in line if (entry := json.loads(line))
        }

    assert until(lambda: lines().get("aifriends.access"))["route"] == "/api/chat"
    assert "chatmemory.advisors.logging" in lines()
    until(lambda: f"{request} POST 200" in (cluster.folder / "aifriends.log").read_text())


def test_killed_servers_cost_no_turn_and_leave_no_query_string_in_any_log(cluster, witness):
    with in_mid_reply(cluster.model, lambda: witness.via(cluster.first).tell("cut off")) as turn:
        cluster.first.kill()
    assert turn.result() is None
    assert [witness.log() for _ in range(4)] == [["before", "Reply 1."]] * 4, "nginx turns to the other server"
    assert error(witness.tell("too early"), 409)["code"] == "TURN_IN_PROGRESS"
    data(witness.http.get("/api/chat/soulmate", params={"message": "my-diary"}))
    cluster.age_leases()
    witness.insist("cut off")

    cluster.second.kill()
    refusal = witness.http.get("/api/chat/soulmate", params={"message": "my-diary"})
    assert (error(refusal, 503)["code"], refusal.headers["Retry-After"]) == ("SERVER_UNAVAILABLE", "10")
    cluster.start()
    witness.check()
    logs = [(cluster.folder / "aifriends.log").read_text(), cluster.nginx.output, *(web.output for web in cluster.webs)]
    assert " GET 503 " in logs[0]
    assert "my-diary" not in "".join(logs)
    cluster.nginx.restart()  # it would leave one server out for a while
