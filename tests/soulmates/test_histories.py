from datetime import UTC, datetime

import pytest

from aifriends.players.models import Player
from soulmates import histories
from tests.players import data, error, history, small_talk


def imported(player, content):
    return data(player.upload(content), 201)["imported"]


def test_an_import_fills_log_and_memory_with_its_dates_and_moves_no_affection(player, model):
    lines = ["> Hello", "> Anyone?", "me: 010-2345-6789", "card 4242 4242 4242 4242", "> Oh", "bye"]
    assert imported(player, history(*lines, date="2024-06-19T01:02:03Z")) == 6
    assert player.log() == ["Hello", "Anyone?", "me: 010-2345-6789", "card [CARD]", "Oh", "bye"]
    assert player.logs()["logs"][0]["createdAt"] == "2024-06-19T10:02:03+09:00"
    assert player.window() == ["Hello\nAnyone?", "me: [PHONE]\ncard [CARD]", "Oh", "bye"]
    assert player.say("back")["affectionScore"] == 1
    assert all(word in model.calls[-1].text for word in ("Anyone?", "bye"))


@pytest.mark.parametrize("date", ["2026-03-01T12:00:00.123Z", None])
def test_a_file_that_has_grown_adds_only_what_is_new(player, date):
    assert imported(player, history("ㅋㅋ", "ㅋㅋ", date=date)) == 2
    assert imported(player, history("ㅋㅋ", "ㅋㅋ", date=date)) == 0
    assert imported(player, history("ㅋㅋ", "ㅋㅋ", "ㅋㅋ", date=date)) == 1


def test_an_export_comes_back_the_same(player):
    player.say("line one\nline two")
    exported, rows = player.http.get(player.path + "/chat/export").content, player.logs()["logs"]
    assert imported(player, exported) == 0
    player.create()
    assert imported(player, exported) == 2
    assert [(r["message"], r["createdAt"]) for r in player.logs()["logs"]] == [
        (r["message"], r["createdAt"]) for r in rows
    ]


def test_a_broken_line_imports_nothing(player):
    assert "Line 3" in error(player.upload(history("a", "b") + b"\n{"), 400)["message"]
    assert player.log() == []


def test_an_import_reports_progress_and_one_that_was_cut_off_is_finished_by_sending_it_again(player, monkeypatch):
    store, seen = histories.store, []

    def failing_second_batch(soulmate, *arguments):
        seen.append(histories.progress(soulmate))
        store(soulmate, *arguments)
        assert len(seen) != 2

    monkeypatch.setattr(histories, "BATCH", 2)
    monkeypatch.setattr(histories, "store", failing_second_batch)
    error(player.upload(history(*small_talk(5))), 500)
    assert seen == [{"done": 0, "total": 10}, {"done": 4, "total": 10}]
    assert imported(player, history(*small_talk(5))) == 6
    assert player.log() == player.window() == [line.lstrip("> ") for line in small_talk(5)]


def test_the_log_pages_both_ways_and_searches(player):
    imported(player, history(*small_talk(150), "100% sure"))
    newest = player.logs(size=999)
    older = player.logs(before=newest["logs"][0]["id"])
    assert [(len(page["logs"]), page["hasMore"]) for page in (newest, older)] == [(200, True), (101, False)]
    assert player.logs(size=1, after=older["logs"][-1]["id"])["logs"] == newest["logs"][:1]
    assert [row["message"] for row in player.logs(search="0% S")["logs"]] == ["100% sure"]
    for query in ({"size": 0}, {"before": "x"}, {"before": 10**30}):
        error(player.http.get(player.path + "/chat/logs", params=query), 400)


def test_an_undated_line_is_not_mistaken_for_the_same_words_said_elsewhere(player):
    player.say("hi")
    first, second = history("hi", "> ㅋㅋ", date=None), history("news", "> ㅋㅋ", "hi", date=None)
    assert [imported(player, file) for file in (first, second, first, second)] == [2, 3, 0, 0]


def test_a_batch_never_parts_a_message_from_its_reply(player, monkeypatch):
    monkeypatch.setattr(histories, "BATCH", 2)
    imported(player, history("> Hello", *small_talk(2)))
    data(player.undo())
    assert player.log() == ["Hello", "filler 0", "answer 0"]


def test_an_imported_blocked_word_is_not_remembered(player, configure):
    configure(blocked_words=["durian"])
    imported(player, history("I like Durian", "> durian?"))
    assert player.window() == ["I like ***", "***?"]


def move(player, zone):
    Player.objects.filter(pk=player.id).update(time_zone=zone)


# The last is an hour that New York skipped.
@pytest.mark.parametrize("date", ["June 19, 2023 2:20pm", "2024-7-12@01h31m37s", "2024-03-10T02:30:00"])
def test_a_file_is_known_again_in_another_time_zone(player, date):
    lines, counts = ("> Hello", "ㅋㅋ", "ㅋㅋ", "card 4242 4242 4242 4242"), []
    undated = b"\n" + history("> Bye", date=None)
    for zone in ("America/New_York", "Asia/Kathmandu", "UTC"):
        move(player, zone)
        counts.append(imported(player, history(*lines, date=date) + undated))
    assert counts == [5, 0, 0]


def test_what_is_new_after_a_move_is_read_in_the_new_time_zone(player):
    first, second = history("night", date="June 19, 2023 11:00pm"), history("night", date="June 20, 2023 11:00pm")
    imported(player, first)
    for zone, new in (("UTC", 1), ("Europe/Paris", 0)):
        move(player, zone)
        assert imported(player, first + b"\n" + second) == new
    dates = [datetime.fromisoformat(row["createdAt"]) for row in player.logs()["logs"]]
    assert dates == [datetime(2023, 6, 19, 14, tzinfo=UTC), datetime(2023, 6, 20, 23, tzinfo=UTC)]


def test_a_file_is_known_again_after_one_of_its_words_was_blocked(player, configure):
    assert imported(player, history("> durian?")) == 1
    configure(blocked_words=["durian"])
    assert imported(player, history("> durian?")) == 0


@pytest.mark.parametrize("date", ["2024-06-19T01:02:03Z", None])
def test_a_history_replaces_a_greeting_that_nobody_answered(player, date):
    player.create(greeting="Welcome.")
    file = history("> Long ago.", "Hi", "> Hello", date=date)
    assert [imported(player, file), imported(player, file)] == [3, 0]
    assert player.log() == player.window() == ["Long ago.", "Hi", "Hello"]
    data(player.http.post(player.path + "/memory/restore"))
    assert player.window() == ["Long ago.", "Hi", "Hello"]


def test_a_greeting_stays_if_it_was_answered_or_the_file_continues_it(player):
    player.create(greeting="Welcome.")
    player.say("Hi")
    imported(player, history("Long ago."))
    assert player.log() == ["Welcome.", "Hi", "Reply 1.", "Long ago."]

    player.create(greeting="Welcome.")
    assert imported(player, history("  ")) == 0
    assert imported(player, player.http.get(player.path + "/chat/export").content + history("Hi")) == 1
    assert player.log() == ["Welcome.", "Hi"]
