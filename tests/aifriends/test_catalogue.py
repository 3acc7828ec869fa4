"""After a failure here, run `uv run aifriends translations`, fill in the empty entries, and run it again."""

import gettext
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command

CATALOGUE = Path("aifriends/locale/ko/LC_MESSAGES")
SOURCES = ["aifriends", "soulmates", "chatlog", "chatmemory", "templates"]


def compiled(root):
    with (root / CATALOGUE / "django.mo").open("rb") as file:
        return {source: korean for source, korean in gettext.GNUTranslations(file)._catalog.items() if source}


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext on PATH")
def test_every_string_is_translated_and_compiled(settings, tmp_path):
    checkout = settings.ASSETS_DIR
    for folder in SOURCES:
        shutil.copytree(checkout / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "*.mo"))
    settings.ASSETS_DIR, settings.LOCALE_PATHS = tmp_path, [tmp_path / "aifriends/locale"]
    call_command("translations", verbosity=0)
    untranslated = subprocess.check_output(["msgattrib", "--untranslated", tmp_path / CATALOGUE / "django.po"])
    assert untranslated.decode() == ""
    assert compiled(checkout) == compiled(tmp_path)


def test_translations_keep_their_placeholders_and_add_no_markup():
    """Templates trust a translation, and put some into attributes."""
    for source, korean in compiled(settings.ASSETS_DIR).items():
        english = source if isinstance(source, str) else source[0]
        assert set(re.findall(r'\{\w+\}|[<>"]', korean)) == set(re.findall(r'\{\w+\}|[<>"]', english)), english
        assert not re.search(r"\{name\}[이가을를은는과와아야] ", korean), "write {name}[이/가]"


@pytest.mark.parametrize("start", ["Sorry, I lost my train", "I'd rather not talk", "I'm really glad you told"])
def test_a_line_that_every_character_says_has_no_speech_level(start):
    (korean,) = [text for source, text in compiled(settings.ASSETS_DIR).items() if str(source).startswith(start)]
    spoken = re.sub(r"\*.*?\*", "", korean)
    assert re.findall(r"\w*[요죠다까어아야워봐래줘해자](?=[.?!…]|$)", spoken) == []
