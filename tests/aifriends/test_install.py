"""Everything that the program serves comes with it. CI also runs this on the wheel, through TEST_PROGRAM."""

import re
import subprocess
from pathlib import Path

import httpx

from tests.players import ApiPlayer
from tests.processes import COMMAND


def package_files(folder):
    code = "for name in ('aifriends', 'soulmates', 'chatlog', 'chatmemory'): print(__import__(name).__path__[0])"
    found = subprocess.check_output([Path(COMMAND).with_name("python"), "-c", code], cwd=folder, text=True)
    paths = (path for package in found.splitlines() for path in Path(package).rglob("*"))
    return {path for path in paths if "__pycache__" not in path.parts}


def test_it_plays_a_turn_and_serves_every_kind_of_file_without_writing_into_itself(program, model, tmp_path):
    before = package_files(tmp_path)
    app = program().serve()
    player = ApiPlayer(app.url, language="ko")
    assert "109" in player.say("죽고 싶어")["notices"][0]["text"]
    assert "세 문장" in model.calls[0].text
    with httpx.Client(
        base_url=app.url, follow_redirects=True, trust_env=False, headers={"Accept-Language": "ko"}
    ) as http:
        assert "개인정보" in http.get("/").text
        assert "/api/chat/stream" in http.get("/api/schema").text
        for path in ("/", "/admin/", "/api/docs"):
            page = http.get(path).raise_for_status().text
            assets = re.findall(r'<(?:script|img)[^>]*src="([^"]+)"|<link[^>]*href="([^"]+)"', page)
            assert assets
            for asset in map("".join, assets):
                assert re.match("/[^/]", asset), f"{path} loads {asset} from elsewhere"
                http.get(asset).raise_for_status()
    assert package_files(tmp_path) == before
