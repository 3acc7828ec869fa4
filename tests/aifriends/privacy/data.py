"""Fills every place that can hold something of a player's, and looks for it afterwards."""

import io
import subprocess
import sys
from pathlib import Path

import redis
from django.conf import settings
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, Permission
from django.core.cache import cache, caches
from django.db import connection
from django.test import Client
from PIL import Image

from aifriends.players.models import Player
from aifriends.privacy import sqlite, tasks
from aifriends.privacy.backups.archive import tables
from aifriends.privacy.erasure import erase_player
from aifriends.support.models import AuditEntry, ErasureRequest, Report
from chatlog.models import Turn
from chatmemory import book, recall
from chatmemory.models import Fact, MessageVector
from soulmates.models import ImportedCard, Portrait, Soulmate
from tests.fakes.model_server import Reply
from tests.players import data


def live_a_life(player, model, secret):
    """Each text starts with the secret, and says where it went."""
    Player.objects.filter(pk=player.id).update(nickname=f"{secret}-nickname")
    account, soulmate = Player.objects.get(pk=player.id), Soulmate.objects.get(pk=player.soulmate_id)
    model.script = [Reply(f"{secret}-reply 💩"), Reply("Oh."), Reply(status=401)]
    turn = player.say(f"{secret}-said 안녕")
    player.say(f"{secret}-undone")
    data(player.undo())
    assert player.send(f"{secret}-failed").status_code == 502
    data(player.quick(f"{secret}-quick"))
    data(player.quick(f"{secret}-off-record", offTheRecord=True))
    fact = book.add_fact(soulmate.memory_id, f"{secret}-fact")
    Fact.objects.create(conversation_id=soulmate.memory_id, text=f"{secret}-replaced", replaced_by=fact)
    book.correct_summary(soulmate.memory_id, f"{secret}-summary")
    recall.index(soulmate.memory_id)
    MessageVector.objects.create(conversation_id=soulmate.memory_id, sequence=1, space=-1, vector=bytes(range(256)))
    ImportedCard.objects.create(soulmate=soulmate, data=f'{{"name": "{secret}-card"}}')
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "WEBP")
    Portrait.objects.create(soulmate=soulmate, webp=picture.getvalue())
    Report.objects.create(turn=Turn.objects.get(pk=turn["id"]), reason="wrong")
    staff = Player.objects.get_or_create(username="staff", is_staff=True)[0]
    ErasureRequest.objects.create(player=account, conversation=soulmate.conversation, staff_id=staff.pk)
    AuditEntry.objects.create(staff_id=staff.pk, action="read", reason="ticket", player_id=account.pk)
    account.groups.add(Group.objects.get_or_create(name="Testers")[0])
    account.user_permissions.add(Permission.objects.first())
    LogEntry.objects.create(user=account, object_repr=f"{secret}-admin", action_flag=ADDITION)
    Client().force_login(account)
    return account


def all_rows():
    return {model: list(model._base_manager.order_by("pk").values()) for model in tables().values()}


def in_files():
    """Asks another process, since closing a file here would drop this process's locks on it."""
    name = connection.settings_dict["NAME"]
    files = [str(path) for path in Path(name).parent.glob(Path(name).name + "*")]
    script = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"
    return subprocess.run([sys.executable, "-c", script, *files], capture_output=True, check=True).stdout


def in_caches():
    found = [f"{key}{value}" for key, value in caches["local"]._cache.items()]
    if settings.REDIS_URL:
        with redis.from_url(settings.REDIS_URL) as server:
            found += [f"{key}{server.get(key)}" for key in server.scan_iter(_type="string")]
    return "".join(found)


def sweep():
    cache.delete(sqlite.RESTING)
    tasks.erase_due()


def erase(player_id):
    erasure = erase_player(Player.objects.get(pk=player_id))
    sweep()
    erasure.refresh_from_db()
    assert erasure.status == "done"
    return erasure
