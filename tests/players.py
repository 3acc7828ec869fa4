"""Plays the API over HTTP."""

import json
import time

import httpx

PERSONA = {"name": "Sora", "gender": "FEMALE", "personalityKeywords": ["curious"], "hobbies": ["pottery"]}


def until(condition, seconds=30):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, f"not true within {seconds} s"
        time.sleep(0.02)
    return result


def data(response, status=200):
    assert (response.status_code, response.json()["success"]) == (status, True), response.text
    return response.json()["data"]


def error(response, status):
    assert (response.status_code, response.json()["success"]) == (status, False), response.text
    return response.json()["error"]


def history(*lines, date="2026-03-01T12:00:00Z"):
    """A SillyTavern file. A line that starts with `>` is the character's."""
    rows = ({"is_user": not line.startswith(">"), "mes": line.lstrip("> "), "send_date": date} for line in lines)
    return "\n".join(map(json.dumps, rows)).encode()


def small_talk(turns):
    return [line for n in range(turns) for line in (f"filler {n}", f"> answer {n}")]


class ApiPlayer:
    """An English-speaking guest with one soulmate."""

    def __init__(self, url, persona=PERSONA, **fields):
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False)
        guest = data(self.http.post("/api/players/guest", json={"adult": True, "language": "en"} | fields), 201)
        self.id, self.token = guest["playerId"], guest["token"]
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self.create(**persona)

    @property
    def path(self):
        return f"/api/soulmates/{self.soulmate_id}"

    def create(self, **fields):
        """Makes another soulmate, and turns to it."""
        self.soulmate_id = data(self.http.post("/api/soulmates", json=PERSONA | fields), 201)["id"]

    def send(self, text, key=None):
        body = json.dumps({"soulmateId": self.soulmate_id, "userMessage": text})
        headers = {"Content-Type": "application/json"} | ({"Idempotency-Key": key} if key else {})
        return self.http.post("/api/chat", content=body, headers=headers)

    def say(self, text, key=None):
        return data(self.send(text, key))

    def stream(self, text):
        return self.events("POST", "/api/chat/stream", json={"soulmateId": self.soulmate_id, "userMessage": text})

    def events(self, method, path, **options):
        with self.http.stream(method, path, **options) as response:
            assert response.headers["Content-Type"] == "text/event-stream", response.read()
            for line in response.iter_lines():
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield name, json.loads(line.removeprefix("data: "))

    def regenerate(self, **fields):
        return self.http.post("/api/chat/regenerate", json={"soulmateId": self.soulmate_id} | fields)

    def undo(self, **query):
        return self.http.delete(self.path + "/chat/last", params=query)

    def upload(self, content):
        return self.http.post(self.path + "/chat/import", files={"file": ("chat.jsonl", content)})

    def quick(self, message, **fields):
        return self.http.post("/api/chat/soulmate", json={"message": message} | fields)

    def soulmate(self):
        return data(self.http.get(self.path))

    def logs(self, **query):
        return data(self.http.get(self.path + "/chat/logs", params={"size": 200} | query))

    def log(self):
        return [row["message"] for row in self.logs()["logs"]]

    def memory(self):
        return data(self.http.get(self.path + "/memory"))

    def window(self):
        return [message["content"] for message in self.memory()["window"]]
