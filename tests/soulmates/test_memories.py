import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.utils import timezone

from chatmemory import book, forgetting, tasks
from chatmemory.models import Conversation, Fact
from soulmates.api.serializers import MAX_PERSONA_CHARS
from soulmates.models import Soulmate
from tests.fakes.model_server import Reply
from tests.players import data, error, history, small_talk, until

SECRET = "my locker code word is marzipan"


def add_fact(player, text, **fields):
    return player.http.post(player.path + "/memory/facts", json={"text": text} | fields)


def with_old_secret(player):
    data(player.upload(history(SECRET, "> Noted.", *small_talk(30))), 201)
    return player.logs()["logs"][0]["turnId"]


def recalls(player, model):
    player.say("what is my locker code word?")
    return "marzipan" in model.calls[-1].text


def expire():
    forgetting.expire_idle(timezone.now() + timedelta(days=1))


def test_a_reply_shows_what_it_was_given_until_that_is_forgotten(player, model):
    source = with_old_secret(player)
    data(add_fact(player, "Likes tea"), 201)
    path = f"{player.path}/turns/{player.say('what is my locker code word?')['id']}/memory"
    given = data(player.http.get(path))
    assert SECRET in [row["message"] for row in given["messages"]]
    assert [fact["text"] for fact in given["facts"]] == ["Likes tea"]
    data(player.http.delete(f"{player.path}/turns/{source}/memory"))
    assert SECRET not in str(data(player.http.get(path)))


def test_a_deleted_fact_returns_neither_by_recall_nor_by_rebuild(player, model):
    with_old_secret(player)
    model.background_script = [
        Reply("Small talk."),
        Reply(fields={"facts": [{"quote": SECRET, "text": "Code: marzipan", "replaces": []}]}),
    ]
    tasks.digest_due()
    (fact,) = player.memory()["facts"]
    assert (fact["quote"], recalls(player, model)) == (SECRET, True)
    data(player.http.delete(f"{player.path}/memory/facts/{fact['id']}"))
    model.background_calls.clear()
    assert not recalls(player, model)
    data(player.http.post(player.path + "/memory/restore"))
    tasks.digest_due()
    assert not recalls(player, model)
    assert ["marzipan" in call.text for call in model.background_calls] == [False, False]
    assert SECRET in player.log()


def test_the_search_tool_reaches_only_its_own_conversation(player, model):
    with_old_secret(player)
    results = []
    for _ in range(2):
        model.script = [Reply(tools=(("search_memory", {"query": "locker code word"}),))]
        player.say("Hi")
        results.append(model.calls[-1].messages[-1])
        player.create()
    assert [(role, "marzipan" in text) for role, text in results] == [("tool", True), ("tool", False)]


def test_the_soulmate_knows_the_time_and_how_long_the_player_was_away(new_player, model):
    player = new_player(timeZone="Asia/Kathmandu")
    Soulmate.objects.update(last_talked_at=timezone.now() - timedelta(days=3, hours=1))
    model.script = [Reply(tools=(("get_current_time", {}),))]
    player.say("Hi")
    assert "3\xa0days" in model.calls[0].text
    assert model.calls[1].messages[-1][1].endswith("+05:45")


def test_facts_are_masked_and_pins_are_limited(player, model):
    assert data(add_fact(player, "mail: me@example.org"), 201)["text"] == "mail: [EMAIL]"
    big = data(add_fact(player, "a" * 995, pinned=True), 201)
    assert "pinned" in error(add_fact(player, "one too many", pinned=True), 400)["fields"]
    data(player.http.patch(f"{player.path}/memory/facts/{big['id']}", json={"text": "short"}))
    data(add_fact(player, "now it fits", pinned=True), 201)
    player.create()
    for method in ("PATCH", "DELETE"):
        assert (
            error(player.http.request(method, f"{player.path}/memory/facts/{big['id']}"), 404)["code"]
            == "FACT_NOT_FOUND"
        )


def test_of_many_facts_the_closest_to_the_message_is_chosen(player, model):
    data(add_fact(player, "생일은 3월 9일"), 201)
    Fact.objects.bulk_create(Fact(conversation=Conversation.objects.get(), text=f"other thing {n}") for n in range(200))
    player.say("내 생일이 언제게?")
    assert "3월 9일" in model.calls[-1].text


def test_with_everything_at_its_limit_a_prompt_stays_within_8000_characters(new_player, model):
    player = new_player(nickname="n" * 40)
    player.create(name="s" * 50, personalityKeywords=[], hobbies=[], description="d" * MAX_PERSONA_CHARS)
    data(player.upload(history(*(f"{side}tea {n}" for n in range(900) for side in ("", ">")))), 201)
    for n in range(100):
        book.add_fact(Conversation.objects.get().pk, f"pinned {n:03}", pinned=True)
        book.add_fact(Conversation.objects.get().pk, f"tea {n}")
    data(player.http.put(player.path + "/memory/summary", json={"text": "s" * 1000}))
    player.say("tea")
    system, *_, last = (text for _, text in model.calls[-1].messages)
    assert last.count("pinned") == 100
    assert len(system) + len(last) - len("tea") <= 8000


def test_with_long_term_memory_off_only_the_window_and_the_players_own_facts_remain(player, model, configure):
    with_old_secret(player)
    data(add_fact(player, "Likes tea", pinned=True), 201)
    configure(long_term=False)
    assert not recalls(player, model)
    assert "Likes tea" in model.calls[-1].text
    assert model.calls[-1].tools == ["get_current_time"]


def test_a_rebuild_is_offered_after_the_cleanup_and_takes_only_good_turns(player, model):
    model.script = [Reply("one"), Reply(end="refusal"), Reply("undone"), Reply(status=400)]
    player.say("call 010-2345-6789")
    player.say("blocked")
    player.say("undone")
    data(player.undo())
    error(player.send("failed"), 502)
    expire()
    assert (player.window(), player.memory()["restorable"]) == ([], True)
    for _ in range(2):
        assert data(player.http.post(player.path + "/memory/restore")) == {"restored": 2}
    assert (player.window(), player.memory()["restorable"]) == (["call [PHONE]", "one"], False)


def opener(player):
    response = player.http.post(player.path + "/chat/opener")
    return response.headers["Content-Type"] == "text/event-stream"


def test_the_soulmate_opens_once_after_time_away_and_after_the_offer_of_a_rebuild(player, model):
    player.say("my exam is on Friday")
    assert not opener(player)
    Soulmate.objects.update(last_talked_at=timezone.now() - timedelta(days=2))
    Conversation.objects.update(expired_at=timezone.now())
    assert not opener(player)
    data(player.http.delete(player.path + "/memory/restore"))
    data(player.http.patch("/api/players/me", json={"openers": False}))
    assert not opener(player)
    data(player.http.patch("/api/players/me", json={"openers": True}))
    assert [opener(player), opener(player)] == [True, False]
    assert "exam" in model.calls[-1].text
    assert player.log() == ["my exam is on Friday", "Reply 1.", "Reply 2."]
    assert player.say("It went well")["affectionScore"] == 2
    assert "has just opened" not in model.calls[-1].text


def test_a_fact_deleted_after_the_cleanup_does_not_return_with_the_rebuild(player, model):
    data(player.upload(history(SECRET, "> Noted.", f"as I said, {SECRET}", "> Yes.", *small_talk(30))), 201)
    model.background_script = [Reply("Small talk."), Reply(fields={"facts": [{"quote": SECRET, "text": "Code"}]})]
    tasks.digest_due()
    expire()
    (fact,) = player.memory()["facts"]
    data(player.http.delete(f"{player.path}/memory/facts/{fact['id']}"))
    assert data(player.http.post(player.path + "/memory/restore")) == {"restored": 60}
    assert not recalls(player, model)


def test_a_turn_forgotten_while_it_is_regenerated_stays_forgotten(player, model):
    turn, gate = player.say(SECRET), threading.Event()
    model.script = [Reply("Again", hold=gate)]
    with ThreadPoolExecutor() as pool:
        regenerated = pool.submit(player.regenerate)
        until(lambda: len(model.calls) == 2)
        data(player.http.delete(f"{player.path}/turns/{turn['id']}/memory"))
        gate.set()
        data(regenerated.result())
    assert (player.log(), player.window()) == ([SECRET, "Again"], [])


def test_searches_keep_a_prompt_within_8000_characters(player, model):
    topics = ("tea", "rain", "cats", "trains")
    lines = (
        f"{side}I often think about {topic}, number {n}" for topic in topics for n in range(99) for side in ("", ">")
    )
    data(player.upload(history(*lines, *small_talk(10))), 201)
    window = sum(map(len, player.window()))
    model.script = [Reply(tools=(("search_memory", {"query": f"think about {topic}"}),)) for topic in topics]
    player.say("what do I think about tea?")
    for call in model.calls:
        assert sum(len(text) for _, text in call.messages) - window - len("what do I think about tea?") <= 8000
    assert model.calls[-1].messages[-1][1].count("trains") > 10


def test_background_work_reads_dates_in_the_players_time_zone(new_player, model):
    player = new_player(timeZone="America/Los_Angeles")
    data(player.upload(history(*small_talk(30), date="2026-03-01T03:00:00Z")), 201)
    tasks.digest_due()
    assert ["2026-02-28 user: filler 0" in call.text for call in model.background_calls] == [True, True]
