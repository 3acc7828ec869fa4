import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import httpx
import psutil
import pytest
from django.apps import apps
from django.core.cache import cache
from django.db import connection
from django.utils import timezone
from kombu.exceptions import OperationalError

from aifriends.limits import rates
from aifriends.players.models import Player
from aifriends.privacy import batches, erasing, erasure, holdings, ledger, registry, tasks
from aifriends.privacy.erasure import StaffAccount, erase_player
from aifriends.privacy.models import Erasure
from aifriends.support.models import AuditEntry
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory import models as memory
from chatmemory import tasks as memory_tasks
from chatmemory.providers import get_provider
from chatmemory.recall import cache as recall_cache
from soulmates import histories
from tests.aifriends.privacy.data import all_rows, erase, in_caches, live_a_life, sweep
from tests.chatmemory.providers.calls import answer, prompt
from tests.fakes.model_server import Reply
from tests.fakes.small_model import small_model_path
from tests.players import data, error, history, small_talk, until

HELD = [
    each.model
    for each in [*registry.OF_CONVERSATIONS, *registry.OF_PLAYERS, registry.PROFILE]
    if hasattr(each, "model")
]


def personal_rows():
    return {model: rows for model, rows in all_rows().items() if model in HELD and model is not AuditEntry}


def test_every_installed_model_has_exactly_one_decision():
    def names(models):
        return sorted(model._meta.label for model in models if not model._meta.proxy)

    assert names([*HELD, *registry.KEPT]) == names(apps.get_models(include_auto_created=True))


def test_erasure_empties_every_table_and_cache_and_spares_the_others(new_player, model):
    live_a_life(new_player(), model, "bystander")
    before, player = personal_rows(), new_player()
    live_a_life(player, model, "zebra")
    assert [table for table, rows in personal_rows().items() if len(rows) <= len(before[table])] == []
    assert "zebra-off-record" in in_caches()
    erase(player.id)
    assert personal_rows() == before
    assert ("zebra" in in_caches(), "bystander-off-record" in in_caches()) == (False, True)
    assert [table for table, rows in all_rows().items() if player.id in repr(rows)] == [AuditEntry]


def test_credentials_stop_at_once_and_the_receipt_needs_none(player, site, woken):
    receipt = erase_player(Player.objects.get(pk=player.id))
    assert erase_player(Player.objects.get(pk=player.id)) == receipt
    assert woken[0] == tasks.erase_due.name
    error(player.http.get(player.path), 401)
    address = f"{site}/api/erasures/{receipt.pk}"
    assert data(httpx.get(address, trust_env=False)) == {"status": "pending"}
    sweep()
    assert data(player.http.get(address)) == {"status": "done"}
    error(player.http.get(f"/api/erasures/{player.id}"), 404)


@pytest.mark.parametrize("flag", ["is_staff", "is_superuser"])
def test_staff_are_not_erased(db, flag):
    staff = Player.objects.create(username="staff", **{flag: True})
    with pytest.raises(StaffAccount):
        erase_player(staff)
    assert Player.objects.get().is_active


def test_deleting_a_soulmate_erases_its_conversation_only(player):
    player.say("stays")
    player.create()
    player.say("zebra")
    memory_id = str(ChatLog.objects.get(message="zebra").conversation_id)
    assert recall_cache.current(memory_id, 2, 2) is recall_cache._snapshots().get(memory_id)
    cache.set(histories.progress_key(memory_id), {"done": 1, "total": 2})
    data(player.http.delete(player.path))
    assert "zebra" in repr(all_rows())
    sweep()
    assert ("zebra" in repr(all_rows()), "stays" in repr(all_rows())) == (False, True)
    assert memory_id not in repr(all_rows()) + in_caches()
    assert recall_cache._snapshots().get(memory_id) is None


@pytest.mark.parametrize("path", ["/api/players/me", "/api/soulmates/{}"])
def test_the_request_and_the_job_each_end_the_model_that_holds_the_prompts(player, configure, path):
    configure(provider="embedded", model=str(small_model_path()))
    provider = get_provider()
    for step in (lambda: player.http.delete(path.format(player.soulmate_id)), sweep):
        asyncio.run(answer(provider, prompt("zebra", schema={"const": 1})))
        assert psutil.pid_exists(provider.server.pid)
        step()
        assert not psutil.pid_exists(provider.server.pid)


def test_rate_limit_records_go_too(player, settings):
    settings.RATE_LIMITS = True
    record = rates.LIMITS["turn"].player.of("turn", Player.objects.get().pk).key
    player.say("hello")
    assert record in in_caches()
    erase(player.id)
    assert record not in in_caches()


def test_a_ledger_that_cannot_be_written_holds_up_the_receipt_only(player, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "unmounted"
    erase_player(Player.objects.get())
    with pytest.raises(FileNotFoundError):
        sweep()
    assert (Player.objects.count(), Erasure.objects.get().status) == (0, "pending")
    settings.DATA_DIR.mkdir()
    sweep()
    assert Erasure.objects.get().status == "done"


def test_a_broker_that_is_down_fails_no_request(player, monkeypatch):
    def refuse(*args, **options):
        raise OperationalError

    monkeypatch.setattr(erasure.current_app, "send_task", refuse)
    data(player.http.delete(player.path))
    sweep()
    assert Erasure.objects.get().status == "done"


def test_a_job_that_is_cut_off_after_any_step_is_finished_by_the_next_sweep(new_player, model, monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 3)
    player = new_player()
    job = erase_player(live_a_life(player, model, "zebra"))
    starts = 0
    while Erasure.objects.get().stage == Erasure.Stage.ROWS:
        starts += 1
        list(zip(range(starts // 2 + 1), erasing._steps(job), strict=False))
    assert starts > 5
    assert Erasure.objects.get().status == "pending"
    sweep()
    assert Erasure.objects.get().status == "done"
    assert "zebra" not in repr(all_rows())
    assert ledger.digest("player", player.id) in ledger.in_file(ledger.path())


def test_a_failing_job_stays_pending_holds_up_no_other_and_is_tried_again(new_player, monkeypatch):
    leaving, staying = new_player(), new_player()
    erase_player(Player.objects.get(pk=leaving.id))
    data(staying.http.delete(staying.path))
    with monkeypatch.context() as patch:
        patch.setattr(holdings.offrecord, "erase", lambda player_id: 1 / 0)
        sweep()
    assert {each.kind: each.status for each in Erasure.objects.all()} == {"player": "pending", "conversation": "done"}
    Erasure.objects.update(due_at=timezone.now())
    sweep()
    assert not Player.objects.filter(pk=leaving.id).exists()


@pytest.mark.parametrize("kind", ["soulmate", "quick", "off the record"])
def test_a_turn_in_flight_leaves_nothing(player, model, kind):
    model.script = [Reply("zebra", hold=(gate := threading.Event()))]
    with ThreadPoolExecutor() as pool:
        if kind == "soulmate":
            turn = pool.submit(player.send, "zebra")
        else:
            turn = pool.submit(player.quick, "zebra", offTheRecord=kind != "quick")
        until(lambda: model.calls)
        erase(player.id)
        gate.set()
        error(turn.result(), 404)
    assert "zebra" not in repr(all_rows()) + in_caches()


def test_an_import_in_flight_leaves_nothing(player, monkeypatch):
    monkeypatch.setattr(histories, "BATCH", 2)
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(player.upload, history(*small_talk(3000)))
        until(ChatLog.objects.exists)
        erase(player.id)
        error(upload.result(), 404)
    assert not any(personal_rows().values())


def test_a_background_task_in_flight_leaves_nothing(player, model):
    player.say("my zebra is called Pip")
    past, gate = timezone.now() - timedelta(minutes=10), threading.Event()
    memory.Conversation.objects.update(last_active_at=past, digest_at=past, digest_held_until=past)
    answer = '{"facts": [{"quote": "zebra is called Pip", "text": "Has a zebra", "replaces": []}]}'
    model.background_script = [Reply(raw=answer, hold=gate)]
    with ThreadPoolExecutor() as pool:
        digest = pool.submit(lambda: (memory_tasks.digest_due(), connection.close()))
        until(lambda: model.background_calls)
        erase(player.id)
        gate.set()
        digest.result()
    assert not any(personal_rows().values())


def test_a_conversation_that_a_late_request_starts_goes_too(player):
    steps = erasing._steps(erase_player(Player.objects.get(pk=player.id)))
    while Conversation.objects.exists():
        next(steps)
    next(steps)
    late = Conversation.objects.create(player_id=player.id, is_quick=True)
    memory.Conversation.objects.create(pk=late.memory_id)
    list(steps)
    assert not any(personal_rows().values())


def test_no_transaction_deletes_more_than_a_batch(player, monkeypatch):
    data(player.upload(history(*small_talk(30))), 201)
    monkeypatch.setattr(batches, "ROWS", 10)
    left = [2 * 60 + 30]
    for _ in erasing._steps(erase_player(Player.objects.get(pk=player.id))):
        assert not connection.in_atomic_block
        left.append(sum(model.objects.count() for model in (ChatLog, memory.StoredMessage, Turn)))
    assert (max(before - after for before, after in pairwise(left)), left[-1]) == (10, 0)
