"""Plays this release for a while, and stores its data folder beside this file. Its players are made up."""

import io
import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from PIL import Image

from tests.fakes.model_server import ModelServer, Reply
from tests.players import ApiPlayer, data, error, history, small_talk, until
from tests.processes import Program
from tests.releases.reading import PASSWORD, client, everything, settings_for, submit

CARD = {"data": {"name": "Ines", "first_mes": "Come in, {{user}}.", "extensions": {"clock": {"hands": 2}}}}


def live_a_little(player, model):
    fact = {"quote": "거북이 이름은 느림보", "text": "거북이 이름은 느림보다", "replaces": []}
    model.background_default = Reply("거북이를 키운다.", fields={"facts": [fact]})
    data(player.upload(history("내 거북이 이름은 느림보야 🐢", "> 귀엽다!", *small_talk(30))), 201)
    until(lambda: (memory := player.memory())["facts"] and memory["summary"] and not memory["indexing"])
    model.script = [Reply(delta=5), Reply(delta=5), Reply(end="refusal"), Reply(status=400)]
    for text in ("안녕, 내 번호는 010-2345-6789", "오늘 좋았어", "refused"):
        player.say(text, key=text.encode().hex())
    error(player.send("failed"), 502)
    player.say("undone")
    data(player.undo())
    data(player.http.delete(f"{player.path}/turns/{player.say('a forgotten secret')['id']}/memory"))
    data(player.http.post(player.path + "/memory/facts", json={"text": "생일은 봄", "pinned": True}), 201)
    data(player.http.put(player.path + "/memory/summary", json={"text": "거북이를 키운다. 바다를 좋아한다."}))
    data(player.http.post("/api/reports", json={"turnId": player.say("reported")["id"], "reason": "wrong"}), 201)
    data(player.quick("a quick one", mood="calm"))


def bring_a_card(player):
    image = io.BytesIO()
    Image.new("RGB", (16, 16), "teal").save(image, "PNG")
    player.soulmate_id = data(player.http.post("/api/soulmates/import", files={"file": json.dumps(CARD)}), 201)["id"]
    data(player.http.post(player.path + "/portrait", files={"file": image.getvalue()}))
    player.say("Hello")


def record(app, model):
    korean, english, erased = ApiPlayer(app.url, language="ko", nickname="지우"), ApiPlayer(app.url), ApiPlayer(app.url)
    live_a_little(korean, model)
    bring_a_card(english)
    receipt = data(erased.http.delete("/api/players/me"), 202)["receiptId"]
    browser = client(app.url)
    submit(browser, "/start/?with=haru", adult="on")
    submit(browser, "/account/sign-up", username="member", password=PASSWORD, password_again=PASSWORD)
    until(lambda: data(browser.get(f"/api/erasures/{receipt}"))["status"] == "done")
    players = [
        {"headers": {"Authorization": f"Bearer {p.token}"}, "sees": everything(p.http)} for p in (korean, english)
    ]
    players.append({"headers": {"Cookie": f"sessionid={browser.cookies['sessionid']}"}, "sees": everything(browser)})
    return {"players": players, "receipt": receipt}


def main():
    target = Path(__file__).with_name(f"{version('aifriends')}.tar.xz")
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model:
        app = Program(Path(folder), LLM_PROVIDER="openai", RATE_LIMITS="off", **settings_for(model))
        try:
            expected = record(app.serve(), model)
        finally:
            app.stop()
        with closing(sqlite3.connect(app.data / "aifriends.sqlite3")) as database, database:  # so that it never expires
            database.execute("UPDATE players_token SET expires_at = '2200-01-01 00:00:00'")
            database.execute("UPDATE players_session SET expire_date = '2200-01-01 00:00:00'")
        (app.folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False), "utf-8")
        with tarfile.open(target, "x:xz") as archive:
            for name in ("data", "expected.json"):
                archive.add(app.folder / name, name)


if __name__ == "__main__":
    main()
