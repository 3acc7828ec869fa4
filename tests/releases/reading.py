"""Reads all that a player can see, and opens a stored data folder with settings that change nothing in it."""

import hashlib

import httpx

from tests.players import data

PASSWORD = "a-password-for-the-fixture"


def settings_for(model):
    return {
        "LLM_BASE_URL": model.url + "/v1",
        "EMBEDDING_PROVIDER": "openai",
        "EMBEDDING_BASE_URL": model.url + "/v1",
        "CHAT_MEMORY_RETENTION_DAYS": "36500",
    }


def client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, verify=False, **options)


def submit(http, path, **fields):
    http.get(path)
    assert http.post(path, data=fields | {"csrfmiddlewaretoken": http.cookies["csrftoken"]}).is_redirect
    http.headers["X-CSRFToken"] = http.cookies["csrftoken"]


def everything(http):
    def get(path):
        return data(http.get(path, params={"size": 200}))

    seen = {"player": get("/api/players/me"), "soulmates": [], "quick": []}
    for soulmate in get("/api/soulmates")["soulmates"]:
        path = f"/api/soulmates/{soulmate['id']}"
        portrait = http.get(path + "/portrait")
        memory = {key: value for key, value in get(path + "/memory").items() if key != "indexing"}
        soulmate |= {"log": get(path + "/chat/logs"), "memory": memory, "card": http.get(path + "/card").json()}
        seen["soulmates"].append(
            soulmate | {"portrait": portrait.is_success and hashlib.sha256(portrait.content).hexdigest()}
        )
    for session in get("/api/chat/soulmate/sessions")["sessions"]:
        path = f"/api/chat/soulmate/sessions/{session['conversationId']}"
        seen["quick"].append(session | {"window": get(path), "log": get(path + "/logs")})
    return seen
