"""The quick statements must give exactly what the ORM gives."""

from contextlib import suppress

import pytest
from django.db import connection
from django.forms.models import model_to_dict

from chatmemory import rows
from chatmemory.models import Conversation, Fact, StoredMessage

pytestmark = pytest.mark.django_db


@pytest.fixture
def conversation():
    return Conversation.objects.create(pk="it's %s")


def test_every_kind_of_value_survives_both_ways(conversation):
    fields = {"sequence": 1, "content": "💩'; --", "tool_calls": [{"a": None}], "said_at": conversation.last_active_at}
    written = rows.insert(StoredMessage(conversation=conversation, **fields))
    for read in (StoredMessage.objects.get(pk=written.pk), rows.first(StoredMessage, said_at=written.said_at)):
        assert model_to_dict(read) == model_to_dict(written)
    assert model_to_dict(rows.first(Conversation, pk=conversation.pk)) == model_to_dict(conversation)


def test_a_foreign_key_has_the_type_of_its_target(django_user_model):
    player = django_user_model.objects.create()
    token = player.tokens.create(expires_at=player.date_joined)
    assert rows.first(type(token), player_id=player.pk).player_id == player.pk


def test_conditions_order_and_counts(conversation):
    rows.insert_all([Fact(conversation=conversation, text=str(n), pinned=n > 0) for n in range(4)])
    found = rows.select(Fact, pinned=True, replaced_by=None, order="-pk", limit=2)
    assert [fact.text for fact in found] == ["3", "2"]
    assert rows.update(Fact, {"pinned": True}, conversation_id=conversation.pk) == 4
    assert rows.first(Fact, pk=10**30) is None


def test_values_in_a_range_are_the_orms(conversation):
    now = conversation.last_active_at
    rows.insert_all([StoredMessage(conversation=conversation, sequence=n, said_at=now) for n in (4, 2, 1, 3)])
    found = rows.values(StoredMessage, "sequence", "said_at", sequence__gt=1, sequence__lte=3, order="sequence")
    assert list(map(tuple, found)) == [(2, now), (3, now)]


@pytest.mark.django_db(transaction=True)
def test_commits_wait_for_the_disk_again_after_unflushed_ones_even_if_those_fail():
    def setting():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous" if connection.vendor == "sqlite" else "SELECT 1")
            return cursor.fetchone()[0]

    usual = setting()
    with suppress(ZeroDivisionError), rows.unflushed():
        assert setting() == 1
        raise ZeroDivisionError
    assert setting() == usual
