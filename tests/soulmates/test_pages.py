import pytest
from django.db import connection
from django.template import Context, Template
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import translation
from django.views import defaults

from aifriends.players.models import Player
from aifriends.players.services import create_guest
from chatlog.models import ChatLog, Turn
from soulmates import services
from soulmates.cast import CAST
from soulmates.models import Soulmate
from soulmates.pages import curve
from soulmates.pages.particles import with_name

pytestmark = pytest.mark.django_db
OWN_PAGES = ["", "profile/", "memory/", "edit/", "files/"]


@pytest.fixture
def haru(client):
    player = create_guest(language="en")
    client.force_login(player)
    return services.create_from_cast(player, "haru")


def add_turns(soulmate, scores):
    """Each turn earns one point, and ends on its score."""
    shared = {"conversation_id": soulmate.conversation_id}
    Turn.objects.bulk_create(Turn(**shared, outcome="ok", affection_before=n - 1, affection_delta=1) for n in scores)
    empty = Turn.objects.filter(**shared, logs=None).values_list("pk", flat=True)
    rows = [ChatLog(**shared, turn_id=pk, speaker=who, message="Hi") for pk in empty for who in ("USER", "AI")]
    ChatLog.objects.bulk_create(rows)


def queries(client, *paths):
    with CaptureQueriesContext(connection) as captured:
        assert [client.get(path).status_code for path in paths] == [200] * len(paths)
    return len(captured)


def test_the_confirmation_makes_one_guest_and_one_soulmate_however_often_it_is_sent(client):
    form = {"adult": "yes", "nickname": " 민지 ", "time_zone": "Europe/Berlin"}
    answers = [client.post("/start/?with=doyun", form, headers={"Accept-Language": "ko"}) for _ in range(2)]
    player, soulmate = Player.objects.get(), Soulmate.objects.get()
    assert (player.nickname, player.language, player.time_zone) == ("민지", "ko", "Europe/Berlin")
    assert soulmate.name == "도윤"
    assert {answer.url for answer in answers} == {f"/soulmates/{soulmate.pk}/"}
    assert client.get("/").url == "/soulmates/"


@pytest.mark.parametrize(
    "form", [{"nickname": "Jin"}, {"adult": "yes", "nickname": "x" * 41}, {"adult": "yes", "nickname": "a\0b"}]
)
def test_a_bad_confirmation_is_explained_and_makes_no_guest(client, form):
    answer = client.post("/start/", form)
    assert (answer.status_code, Player.objects.count()) == (400, 0)
    assert 'role="alert"' in answer.text


def test_an_unknown_time_zone_or_character_keeps_nobody_out(client):
    assert client.post("/start/?with=nobody", {"adult": "yes", "time_zone": "Mars/Olympus"}).url == "/soulmates/new/"
    assert Player.objects.get().time_zone == ""


def test_guests_are_rate_limited(settings):
    settings.RATE_LIMITS = True
    assert any(Client().post("/start/", {"adult": "yes"}).status_code == 429 for _ in range(300))


def test_too_many_soulmates_is_said_on_the_cast_page(client, haru, monkeypatch):
    monkeypatch.setattr(services, "MAX_SOULMATES", 1)
    assert "You can have up to 1 soulmates." in client.post("/cast/rua/meet/", follow=True).text


def test_the_language_follows_the_browser_until_it_is_switched(client):
    assert "누구를 만나 볼까요?" in client.get("/", headers={"Accept-Language": "ko-KR,en;q=0.5"}).text
    assert "Who would you like to meet?" in client.get("/", headers={"Accept-Language": "en-GB"}).text
    assert client.post("/language/", {"language": "ko", "next": "//example.com/"}).url == "/"
    assert "누구를 만나 볼까요?" in client.get("/", headers={"Accept-Language": "en-GB"}).text


@pytest.mark.parametrize(("sent", "kept"), [("ko", "ko"), ("fr", "en"), ("", "en")])
def test_the_switch_sets_a_players_language(client, haru, sent, kept):
    client.post("/language/", {"language": sent})
    assert Player.objects.get().language == kept


@pytest.mark.parametrize("page", OWN_PAGES)
def test_a_soulmates_pages_are_its_owners_alone(client, haru, page):
    path = f"/soulmates/{haru.pk}/{page}"
    assert "no-store" in client.get(path)["Cache-Control"]
    assert Client().get(path).status_code == 302
    client.force_login(create_guest())
    assert client.get(path).status_code == client.get(f"/soulmates/{10**30}/{page}").status_code == 404


def test_the_chat_and_profile_take_as_many_queries_at_20000_messages_as_at_20(client, haru):
    own = f"/soulmates/{haru.pk}/"
    paths = [own, f"/api{own}chat/logs?size=30", f"{own}profile/"]
    add_turns(haru, range(1, 11))
    client.get(own)
    short = queries(client, *paths)
    add_turns(haru, range(11, 10_001))
    assert queries(client, *paths) == short
    assert curve.affection_curve(haru).scores == list(range(10_000 - curve.MAX_TURNS, 10_001))


def test_the_list_takes_as_many_queries_for_six_soulmates_as_for_one(client, haru):
    client.get("/soulmates/")
    one = queries(client, "/soulmates/")
    for slug in CAST:
        client.post(f"/cast/{slug}/meet/")
    assert (Soulmate.objects.count(), queries(client, "/soulmates/")) == (6, one)


def test_the_curve_and_the_list_leave_out_what_was_undone(client, haru):
    assert curve.affection_curve(haru) is None
    add_turns(haru, [1, 5, 9])
    ChatLog.objects.filter(turn__affection_before=8).update(message="Taken back")
    Turn.objects.filter(affection_before=8).update(undone=True)
    assert curve.affection_curve(haru).line == "M34,148 211,134 388,80"
    assert '<p class="preview">Hi</p>' in client.get("/soulmates/").text


def test_the_profile_shows_badges_earned_and_to_earn(client, haru):
    services.edit(haru, badges=["FIRST_CHAT"], turn_count=7, description="{{char}} likes {{user}}.")
    page = client.get(f"/soulmates/{haru.pk}/profile/").text
    assert page.count('class="earned"') == 1
    assert '<progress max="10" value="7" aria-label="Talk 10 times">' in page
    assert "Haru likes friend." in page


def test_portraits_are_kept_by_the_browser(client):
    answer = client.get("/cast/haru/shy.svg")
    assert (answer["Content-Type"], answer["Cache-Control"]) == ("image/svg+xml", "private, max-age=86400")
    assert client.get("/cast/haru/smug.svg").status_code == client.get("/cast/face/shy.svg").status_code == 404


def test_errors_have_pages_of_their_own(rf):
    english = {"headers": {"Accept-Language": "en"}}
    assert "That form has expired" in Client(enforce_csrf_checks=True).post("/start/", **english).text
    assert "There is nothing here" in Client().get("/nowhere", **english).text
    assert "ALLOWED_HOSTS" in Client().get("/", headers={"Host": "elsewhere.example"}).text
    with translation.override("en"):
        assert "This page isn't open to you" in defaults.permission_denied(rf.get("/"), Exception()).text
        broken = defaults.server_error(rf.get("/")).text
    assert "The fault is on our side." in broken
    assert "data-player" not in broken  # which would clear the player's drafts


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("하루 Haru Mark Kate Chloe Alex R2 B소라 하루🌸 José 서린4", "가 를 와 로 야"),
        ("민준 민준 Minjun Jane Jack Matt Philip Young 서린!! SAM 3 10 R2-N 007호님", "이 을 과 으로 아"),
        ("한솔 Daniel Nicole Michelle 7 2001", "이 을 과 로 아"),
        ("さくら 🌸", "이(가) 을(를) 과(와) 으로(로) 아(야)"),
    ],
)
def test_particles_agree_with_the_name(names, expected):
    sentence = "{name}[이/가] {name}[을/를] {name}[과/와] {name}[으로/로] {name}[아/야]"
    for name in names.split():
        assert with_name(sentence, name) == " ".join(name + particle for particle in expected.split())


def test_a_name_is_never_markup_or_a_slot():
    page = Template('{% load ui %}{{ _("Delete {name}?")|named:name }}')
    with translation.override("ko"):
        assert page.render(Context({"name": r"<b>{name}[이/가]\1"})) == r"&lt;b&gt;{name}[이/가]\1을 삭제할까요?"
