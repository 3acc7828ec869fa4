import json
from datetime import timedelta

import pytest

from aifriends.players.models import Player
from aifriends.players.services import issue_token
from aifriends.privacy import erasure
from aifriends.support import actions
from aifriends.support.audit import Target
from aifriends.support.models import ErasureRequest, Reason
from chatlog.leases import Lease
from chatlog.models import Conversation
from chatmemory import book
from chatmemory.memory import lasting_memory
from tests.aifriends.support.staff import address, new_soulmate, talk, trail


def window(soulmate):
    return [message.content for message in lasting_memory().window(soulmate.memory_id)]


def queue(agent):
    return agent.get("/admin/support/erasurerequest/").context["page"].rows


def test_a_rebuild_undoes_a_reset(operator, soulmate):
    talk(soulmate, "hello", "hi")
    book.add_fact(soulmate.memory_id, "Has a cat")
    operator.act(soulmate, "reset")
    assert (window(soulmate), book.facts(soulmate.memory_id).count()) == ([], 1)
    operator.act(soulmate, "rebuild")
    assert window(soulmate) == ["hello", "hi"]


@pytest.mark.parametrize("slug", ["reset", "rebuild"])
def test_memory_is_left_alone_while_a_turn_runs(operator, soulmate, slug):
    talk(soulmate, "hello", "hi")
    Lease.take(soulmate.conversation_id, timedelta(minutes=1))
    assert "Try again in a moment" in operator.act(soulmate, slug).text
    assert window(soulmate) == ["hello", "hi"]
    assert trail() == [("view", "")]


def test_an_erasure_needs_a_post_a_reason_and_a_tick(operator, soulmate):
    url = address(soulmate) + "erase/"
    operator.get(url, {"reason": "ticket", "understood": "on"})
    assert list(operator.post(url, {"reason": "ticket"}).context["form"].errors) == ["understood"]
    assert list(operator.post(url, {"understood": "on"}).context["form"].errors) == ["reason"]
    assert not Conversation.objects.get().is_erased


def test_an_export_holds_that_player_alone(operator, soulmate):
    talk(soulmate, "my own words")
    talk(new_soulmate(), "somebody else")
    response = operator.act(soulmate.player, "export")
    document = str(json.loads(b"".join(response.streaming_content)))
    assert response["Content-Disposition"].startswith("attachment")
    assert "my own words" in document
    assert "somebody else" not in document


def test_a_suspension_locks_the_player_out_until_it_is_lifted(operator, soulmate, client):
    headers = {"Authorization": f"Bearer {issue_token(soulmate.player)}"}
    operator.act(soulmate.player, "suspend")
    assert client.get("/api/soulmates", headers=headers).status_code == 401
    operator.act(soulmate.player, "lift")
    assert client.get("/api/soulmates", headers=headers).status_code == 200


def test_a_player_who_is_being_erased_stays_locked_out_and_unseen(operator, soulmate):
    receipt = erasure.erase_player(soulmate.player)
    for slug in ("lift", "export", "queue-erasure"):
        assert operator.act(soulmate.player, slug).status_code == 302
    with pytest.raises(actions.BeingErased):  # an erasure that began after the page's own check
        actions.lift_suspension(operator.member, Target(soulmate.player), Reason.TICKET)
    assert not Player.objects.get(pk=soulmate.player_id).is_active
    assert trail() == []
    assert operator.get(address(soulmate.player)).url == f"/admin/receipts/{receipt.pk}/"
    assert operator.get("/admin/players/player/").context["page"].rows == [operator.member]


def test_support_queues_and_only_the_operators_confirmation_erases(support, operator, soulmate):
    sibling = new_soulmate(soulmate.player)
    support.act(soulmate, "queue-erasure", "privacy")
    support.act(soulmate, "queue-erasure", "privacy")
    assert len(queue(operator)) == 1
    assert not Conversation.objects.filter(is_erased=True).exists()
    assert operator.get(address(soulmate) + "erase/").context["form"].initial == {"reason": "privacy"}
    operator.act(soulmate, "erase")
    assert Conversation.objects.get(is_erased=False) == sibling.conversation
    assert not ErasureRequest.objects.exists()


def test_a_request_leaves_the_queue_when_turned_down_or_overtaken(support, operator, soulmate):
    support.act(soulmate, "queue-erasure")
    support.act(soulmate.player, "queue-erasure")
    operator.act(soulmate, "reject-erasure")
    assert [request.conversation for request in queue(operator)] == [None]
    erasure.erase_player(soulmate.player)
    assert queue(operator) == []


def test_queueing_an_erasure_says_how_much_it_covers(support, soulmate):
    of_conversation, of_player = (support.get(f"{address(each)}queue-erasure/") for each in (soulmate, soulmate.player))
    assert ["Only this conversation" in page.text for page in (of_conversation, of_player)] == [True, False]
    assert ["The account and all" in page.text for page in (of_conversation, of_player)] == [False, True]
