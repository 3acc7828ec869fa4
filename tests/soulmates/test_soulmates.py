"""Creating and editing soulmates, and their cards and prompt files."""

import io
import json

import pytest
from PIL import Image

from soulmates import prompts
from tests.players import PERSONA, data, error

CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Ines",
        "description": "{{char}} mends clocks for {{user}}.",
        "first_mes": "Come in, {{user}}.",
        "system_prompt": "Speak in riddles.",
        "post_history_instructions": "Stay brief.",
        "creator_notes": "private note",
        "extensions": {"other": {"z": 1, "a": 2}},
        "character_book": {"entries": [{"keys": ["부산"], "content": "{{char}} was born there."}]},
    },
}


def upload(player, path, content):
    return player.http.post(path, files={"file": ("file", content)})


def from_card(player, content):
    player.soulmate_id = data(upload(player, "/api/soulmates/import", content), 201)["id"]


def test_each_bad_field_is_named(player):
    bad = {
        "name": " ",
        "gender": "\ud800",
        "hobbies": "chess",
        "speechStyles": [1],
        "characterImageId": {},
        "description": "d" * 2501,
    }
    for field, value in bad.items():
        response = player.http.post(
            "/api/soulmates", content=json.dumps(PERSONA | {field: value}), headers={"Content-Type": "application/json"}
        )
        assert list(error(response, 400)["fields"]) == [field]
    assert len(data(player.http.get("/api/soulmates"))["soulmates"]) == 1


def test_an_edit_shows_in_the_next_prompt_and_cannot_set_the_score(player, model):
    edited = data(
        player.http.patch(player.path, json={"hobbies": ["fencing"], "characterImageId": 3, "affectionScore": 99})
    )
    assert (edited["name"], edited["characterImageId"], edited["affectionScore"]) == ("Sora", 3, 0)
    player.say("Hi")
    assert "fencing" in model.calls[-1].messages[0][1]


def test_a_card_replaces_the_persona_but_not_the_rules(new_player, model):
    player = new_player(nickname="Kit")
    from_card(player, json.dumps(CARD).encode())
    player.say("부산에서 {{char}}")
    (_, system), (_, last) = model.calls[-1].messages
    assert system.startswith("Speak in riddles.")
    assert all(part in system for part in ("Ines mends clocks for Kit.", "never claim to be human", "aiMessage"))
    assert all(part in last for part in ("Ines was born there.", "Stay brief.", "Come in, Kit.", "부산에서 {{char}}"))
    assert "private note" not in model.calls[-1].text


@pytest.mark.parametrize("kind", ["json", "png", "charx"])
def test_a_card_survives_export_with_the_players_edits(player, kind):
    from_card(player, json.dumps(CARD).encode())
    data(player.http.patch(player.path, json={"name": "Inés", "gender": "FEMALE", "hobbies": ["clocks"]}))
    from_card(player, player.http.get(player.path + "/card", params={"as": kind}).content)
    card, soulmate = player.http.get(player.path + "/card").json()["data"], player.soulmate()
    assert (soulmate["name"], soulmate["gender"], soulmate["hobbies"]) == ("Inés", "FEMALE", ["clocks"])
    assert (card["description"], list(card["extensions"]["other"])) == (CARD["data"]["description"], ["z", "a"])


def test_a_portrait_is_re_encoded_and_only_an_image_is_taken(player):
    file, path = io.BytesIO(), player.path + "/portrait"
    Image.new("RGB", (8, 8)).save(file, "JPEG", comment=b"home address")
    error(upload(player, path, b"<svg onload='x'/>"), 400)
    data(upload(player, path, file.getvalue()))
    stored = player.http.get(path).content
    assert (Image.open(io.BytesIO(stored)).format, b"home address" in stored) == ("WEBP", False)
    data(player.http.delete(path))
    error(player.http.get(path), 404)


@pytest.fixture
def folder(settings, tmp_path):
    settings.PROMPTS_DIR = tmp_path
    (tmp_path / "en").mkdir()
    return tmp_path


def test_an_edited_prompt_takes_effect_on_the_next_turn(player, model, folder, settings):
    settings.PROMPT_VERSION = "v2"
    for text in ('I am {name}. {"a": {}}', "Now {hobbies}.\r\nTwo lines."):
        (folder / "en/system-v2.md").write_bytes(text.encode("utf-8-sig"))
        player.say("Hi")
    assert prompts.problems() == []
    assert [call.messages[0][1].split("\n\n")[0] for call in model.calls] == [
        'I am Sora. {"a": {}}',
        "Now pottery.\nTwo lines.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("en/system-v1.md", b"{nmae}", "unknown slot {nmae}"),
        ("en/system-v1.md", "hi".encode("utf-16"), "UTF-8"),
        ("en/rules-v1.md", b" ", "is empty"),
        ("en/stages-v1.md", b"one line", "5 lines"),
        ("system-v1.md", b"misplaced", "is not used"),
        ("en/system-v1.md.txt", b"saved by Notepad", "is not used"),
    ],
)
def test_a_bad_prompt_file_is_named_at_start(folder, name, content, problem):
    (folder / name).write_bytes(content)
    (found,) = prompts.problems()
    assert problem in found


def test_a_version_without_files_is_named(settings):
    settings.PROMPT_VERSION = "v9"
    assert "v9" in prompts.problems()[0]


def test_a_pile_of_combining_marks_is_refused_before_it_is_composed(player):
    """Composing this one would hold the whole process for minutes."""
    pile = "a" + "\u0301\u0316" * 200_000
    body = json.dumps({"description": pile}, ensure_ascii=False)
    refusal = player.http.patch(player.path, content=body, headers={"Content-Type": "application/json"})
    assert error(refusal, 400)["fields"] == {"description": "Not a valid string."}
    assert player.say(pile[:4000])["outcome"] == "ok"
