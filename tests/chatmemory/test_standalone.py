"""Follows docs/chatmemory.md in an empty Django project."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.fakes.model_server import Reply

PAGE = Path(__file__).parents[2] / "docs/chatmemory.md"


def test_the_documented_example_works(tmp_path, model):
    def run(*arguments):
        env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    page = PAGE.read_text("utf-8").replace("http://localhost:11434", model.url)
    settings, chat, advisor, listing, tool = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    run("-m", "django", "startproject", "mysite", ".")
    with (tmp_path / "mysite/settings.py").open("a") as file:
        file.write(settings + listing)
    (tmp_path / "mysite/advisors.py").write_text(advisor)
    run("manage.py", "migrate")
    counting = Reply(tools=(("count_letters", {"word": "banana", "letter": "a"}),))
    model.background_script = [Reply("Noted."), Reply("Nabi."), counting, Reply("Three.")]
    game = "import sys; print(sorted({'aifriends', 'soulmates', 'chatlog'} & set(sys.modules)))"
    assert run("manage.py", "shell", "-v0", "-c", chat + tool + game).split() == ["Nabi.", "Three.", "[]"]
    _, second, _, last = model.background_calls
    assert second.messages[:2] == [("user", "My cat is called Nabi."), ("assistant", "Noted.")]
    assert "Snow in Seoul" in second.text
    assert last.messages[-1] == ("tool", "3")
