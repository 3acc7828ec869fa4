import random

import numpy as np
import pytest

from chatmemory import forgetting, recall
from chatmemory.embeddings import base, get_embedder
from chatmemory.models import Conversation, MessageVector, MessageWords
from chatmemory.recall import cache, indexing
from chatmemory.recall.meanings import SHORTLIST, Meanings, pack
from tests.chatmemory.recall.talks import chatter, index, recalled, say

pytestmark = pytest.mark.usefixtures("memory")

SECRET = "shrimp makes me ill"


def indexed(model, conversation="c"):
    return sorted(model.objects.filter(conversation_id=conversation).values_list("sequence", flat=True))


@pytest.fixture
def secret(embedder):
    for conversation in ("c", "other"):
        say(SECRET, "noted", turn="secret", conversation=conversation)
        chatter(conversation=conversation)
        index(conversation)
        assert SECRET in recalled("gambas?", conversation=conversation)


@pytest.fixture
def elsewhere(monkeypatch):
    """Deletions no longer reach this process's cache, as if another process made them."""
    monkeypatch.setattr(cache, "evict", lambda *arguments, **keywords: None)


@pytest.mark.parametrize(
    "delete",
    [
        lambda: forgetting.forget_turns("c", ["secret"]),
        lambda: forgetting.clear("c"),
        lambda: forgetting.expire("c"),
        lambda: forgetting.erase(["c"]),
    ],
)
def test_a_deleted_message_leaves_rows_vectors_and_caches_and_spares_other_conversations(secret, embedder, delete):
    assert 1 in indexed(MessageWords) == indexed(MessageVector)
    delete()
    assert 1 not in indexed(MessageWords) + indexed(MessageVector)
    assert cache._snapshots().get("c") is None
    assert embedder.recent("gambas?") is None
    assert SECRET in recalled("gambas?", conversation="other")


def test_another_process_drops_a_forgotten_message_from_its_cache(secret, elsewhere):
    forgetting.forget_turns("c", ["secret"])
    assert SECRET not in recalled("shrimp?")
    assert 1 not in cache._snapshots().get("c").traits["sequence"]


def test_another_process_tells_a_new_conversation_from_an_erased_one_of_the_same_id_and_length(secret, elsewhere):
    forgetting.erase(["c"])
    say("my cello is old", "noted")
    chatter()
    assert "my cello is old" in recalled("cello?")


def test_an_undo_does_not_rebuild_the_cache(secret):
    say("one more", "yes", turn="last")
    index()
    recalled("gambas?")
    postings = cache._snapshots().get("c").postings
    forgetting.forget_turns("c", ["last"])
    assert SECRET in recalled("gambas?")
    assert cache._snapshots().get("c").postings is postings


def test_indexing_never_revives_what_was_deleted_meanwhile(embedder):
    say(SECRET, "noted", turn="secret")
    say("hello", "there")
    embedder.meanwhile = lambda: forgetting.forget_turns("c", ["secret"])
    index()
    assert indexed(MessageWords) == indexed(MessageVector) == [3, 4]
    say("more", "words", turn="more")
    embedder.meanwhile = lambda: forgetting.erase(["c"])
    index()
    assert indexed(MessageWords) == indexed(MessageVector) == []


def test_indexing_goes_in_slices_and_embeds_each_message_once(embedder, monkeypatch):
    monkeypatch.setattr(indexing, "SLICE_SECONDS", 0)
    chatter(300)
    assert recall.index("c")
    assert recall.is_indexing("c")
    index()
    index()
    assert not recall.is_indexing("c")
    assert len(embedder.texts) == 600
    assert indexed(MessageWords) == indexed(MessageVector) == list(range(1, 601))


def test_messages_that_the_window_holds_do_not_count_as_indexing(embedder):
    chatter(2)
    assert not recall.is_indexing("c")
    say("one more", "turn", turn="more")
    assert recall.is_indexing("c")


def play(text, turn):
    recalled(text)
    say(text, "noted", turn=turn)


def test_a_live_message_is_not_embedded_again_by_a_worker_elsewhere(embedder):
    chatter()
    play(SECRET, "secret")
    chatter(days=101)
    assert (indexed(MessageVector), recall.is_indexing("c")) == ([61], True)
    embedder.forget_recent()
    index()
    assert embedder.texts.count(SECRET) == 1
    assert indexed(MessageVector) == list(range(1, 123))
    assert SECRET in recalled("gambas?")


def test_a_kept_vector_goes_with_its_turn_before_it_is_indexed(embedder):
    chatter()
    play(SECRET, "secret")
    play("how is the orchestra?", "other")
    forgetting.forget_turns("c", ["secret"])
    assert indexed(MessageVector) == [63]


@pytest.mark.parametrize("new_name", ["16", "8"])
@pytest.mark.parametrize("indexed_before", [True, False])
def test_a_vector_kept_from_another_model_stays_out_of_the_index(embedder, configure, new_name, indexed_before):
    chatter()
    if indexed_before:
        index()
    play(SECRET, "secret")
    configure(embedding_model=new_name)
    get_embedder().width = 16
    chatter(days=101)
    index()
    assert [len(row.vector) for row in MessageVector.objects.filter(space__gte=0)] == [16] * 122
    assert SECRET in recalled("gambas?")


def test_a_query_vector_is_not_kept_if_stored_messages_get_another(embedder):
    embedder.symmetric = False
    chatter()
    play(SECRET, "secret")
    assert indexed(MessageVector) == []


def test_without_an_embedder_only_a_backlog_that_a_turn_cannot_read_counts_as_indexing():
    chatter()
    assert not recall.is_indexing("c")
    chatter(600, days=101)
    assert recall.is_indexing("c")
    index()
    assert not recall.is_indexing("c")


def test_after_a_change_of_embedder_chat_goes_on_and_vectors_are_rebuilt(secret, configure):
    Conversation.objects.update(index_at=None)
    assert not recall.stale_conversations()
    configure(embedding_model="16")
    assert {each.pk for each in recall.stale_conversations()} == {"c", "other"}
    assert recall.is_indexing("c")
    assert SECRET in recalled("shrimp?")
    assert recalled("gambas?") == []
    index()
    assert SECRET in recalled("gambas?")
    assert {len(row.vector) for row in MessageVector.objects.filter(conversation_id="c")} == {16}
    assert [each.pk for each in recall.stale_conversations()] == ["other"]


def test_vectors_of_another_size_under_the_same_name_are_rebuilt_too(secret, embedder):
    embedder.width = 16
    embedder.forget_recent()
    say("more", "words", turn="more")
    index()
    assert {len(row.vector) for row in MessageVector.objects.filter(conversation_id="c")} == {16}
    assert SECRET in recalled("gambas?")


def test_while_the_embedder_is_down_words_still_recall_and_later_it_catches_up(embedder, monkeypatch):
    say(SECRET, "noted")
    chatter()
    embedder.down = True
    index()
    assert not recall.is_indexing("c")
    assert SECRET in recalled("shrimp?")
    embedder.down = False
    monkeypatch.setattr(base, "REST_SECONDS", 0)
    Conversation.objects.update(index_at=None)
    assert [each.pk for each in recall.stale_conversations()] == ["c"]
    index()
    assert SECRET in recalled("gambas?")


def test_a_cache_that_grew_turn_by_turn_matches_one_read_afresh(embedder):
    dice, vocabulary = random.Random(3), ["shrimp", "cello", "weather", "감자", "고구마", "ferret", "tea", "ok"]
    for turn in range(70):
        say(*(" ".join(dice.sample(vocabulary, 2)) + f" w{dice.randrange(99)}" for _ in "ab"), turn=str(turn))
        if dice.random() < 0.1:
            forgetting.forget_turns("c", [str(turn)])
        if dice.random() < 0.5:
            index()
        recalled("tea?")
    index()
    grown = cache.current("c", 130, 130)
    cache.evict(["c"])
    fresh = cache.current("c", grown.through, grown.through)
    assert len(grown.meanings) == len(fresh.meanings) == len(fresh) > 100
    assert {name: list(column) for name, column in grown.traits.items()} == {
        name: list(column) for name, column in fresh.traits.items()
    }
    assert sorted(np.concatenate(grown.postings.parts)) == list(fresh.postings.parts[0])


def test_the_cache_is_bounded(monkeypatch, configure):
    monkeypatch.setattr(cache, "MAX_BYTES", 10_000)
    configure(max_messages=2)
    for conversation, turns in (("a", 20), ("huge", 200)):
        chatter(turns, conversation)
        assert recalled("weather?", conversation=conversation)
    assert cache._snapshots().get("a") is None
    assert cache._snapshots().get("huge")


def test_the_nearest_vectors_get_exact_cosines_however_many_there_are():
    vectors = base.unit(np.random.default_rng(1).normal(0.5, 1, (4 * SHORTLIST, 100)).astype(np.float32))
    meanings = Meanings.of(pack(vectors[:4000])).extended(pack(vectors[4000:]))
    centred = base.unit(vectors - meanings.centre)
    exact = centred @ centred[-1]
    best = np.argsort(-exact)[:10]
    assert meanings.similarity(vectors[-1])[best] == pytest.approx(exact[best], abs=0.02)
