import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor

from soulmates.cast import CAST, EMOTIONS, portrait_png, portrait_svg

HANGUL = re.compile("[가-힣]")


def test_the_cast_is_six_or_more_distinct_adults():
    assert len({character.voice("ko").name for character in CAST.values()}) == len(CAST) >= 6
    assert {character.gender for character in CAST.values()} == {"FEMALE", "MALE", "OTHER"}
    assert min(character.age for character in CAST.values()) >= 25


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("slug", CAST)
def test_each_voice_is_whole_and_in_its_language(slug, language):
    voice = CAST[slug].voice(language)
    for value in voice.model_dump().values():
        assert value
        assert bool(HANGUL.search(str(value))) == (language == "ko")
    assert re.match(r"\*[^*]+\* [^*]+$", voice.greeting)
    assert 2 <= len(voice.choices) <= 3


@pytest.mark.parametrize("slug", CAST)
def test_white_text_is_readable_on_the_accent(slug):
    red, green, blue = (((level / 255 + 0.055) / 1.055) ** 2.4 for level in ImageColor.getrgb(CAST[slug].accent))
    assert 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 4.5


@pytest.mark.parametrize("slug", CAST)
def test_each_emotion_is_its_own_self_contained_drawing(slug):
    drawings = {portrait_svg(slug, emotion) for emotion in EMOTIONS}
    assert len(drawings) == 6
    for drawing in drawings:
        root = ElementTree.fromstring(drawing)
        assert root.get("viewBox") == "0 0 400 480"
        ids = [f"#{element.get('id')}" for element in root.iter() if element.get("id")]
        assert len(ids) == len(set(ids))
        assert set(re.findall(r'(?:href="|url\()([^")]*)', drawing)) <= set(ids)
        assert not re.search(r"<(script|style|text|image)|style=", drawing)


@pytest.mark.parametrize("slug", CAST)
def test_each_character_has_an_image_for_its_card(slug):
    image = Image.open(io.BytesIO(portrait_png(slug)))
    assert (image.format, image.size) == ("PNG", (640, 768))


@pytest.mark.parametrize(("slug", "emotion"), [("face", "happy"), ("../art/haru", "happy"), ("haru", "bored")])
def test_only_known_portraits_are_served(slug, emotion):
    with pytest.raises(KeyError):
        portrait_svg(slug, emotion)
