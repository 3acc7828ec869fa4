"""What a release stored opens whole in this one."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.players import data
from tests.releases.reading import PASSWORD, client, everything, settings_for, submit

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))
WORDING = {"stage", "notices"}  # the program's own words, which may change


def assert_holds(actual, expected, place=""):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        for key in expected.keys() - WORDING:
            assert_holds(actual[key], expected[key], f"{place}/{key}")
    elif isinstance(expected, list):
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            assert_holds(*pair, f"{place}/{position}")
    else:
        assert actual == expected, place


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_player_message_and_memory_is_intact(release, program, model, tmp_path):
    with tarfile.open(release) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text("utf-8"))
    app = program(**settings_for(model)).serve()
    for player in expected["players"]:
        assert_holds(everything(client(app.url, headers=player["headers"])), player["sees"])

    browser = client(app.url)
    submit(browser, "/account/sign-in", username="member", password=PASSWORD)
    assert data(browser.get(f"/api/erasures/{expected['receipt']}"))["status"] == "done"

    first = expected["players"][0]
    http, soulmate = client(app.url, headers=first["headers"]), first["sees"]["soulmates"][0]
    for _ in ("from the stored index", "after a rebuild"):
        data(http.post("/api/chat", json={"soulmateId": soulmate["id"], "userMessage": "내 거북이 이름이 뭐였지?"}))
        assert all(
            text in model.calls[-1].text for text in ("느림보야 🐢", "생일은 봄", "바다를 좋아한다", "오늘 좋았어")
        )
        assert not any(text in model.calls[-1].text for text in ("forgotten secret", "undone", "010-2345"))
        data(http.post(f"/api/soulmates/{soulmate['id']}/memory/restore"))
