"""The evidence that a query needs a message: one number of each kind for every message."""

import math
from datetime import datetime, time, timedelta, tzinfo
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from chatmemory.embeddings import Vectors
from chatmemory.recall import dates
from chatmemory.recall.query import Query
from chatmemory.recall.snapshot import Snapshot

Scores = NDArray[np.float32]
Weights = NDArray[np.float64]
Positions = NDArray[np.intp]
Signals = dict[str, Scores]

MAX_TERMS = 32
MAX_HOLDERS = 4000  # beyond this the query's commoner terms say little and cost much
# A topic lingers: within a sitting a term counts for the messages after its own, and less for those before.
FADING_AFTER, FADING_BEFORE = 0.8, 0.6
OFFSETS = np.arange(-3, 7)
LINGERING = np.where(OFFSETS < 0, FADING_BEFORE**-OFFSETS, FADING_AFTER**OFFSETS)
# Between two uses of a term, the earlier one is the stronger for this share of the way.
HANDOVER = math.log(FADING_BEFORE) / math.log(FADING_BEFORE * FADING_AFTER)
DAY = 86_400
NATURE = ("by_user", "fresh", "terms", "specifics", "of_self", "tells_time", "place", "asks", "length")


def by_text(snapshot: Snapshot, query: Query, zone: tzinfo) -> Signals:
    """All but `by_meaning`. A signal that would be 0 for every message may be left out."""
    return by_words(snapshot, query) | by_date(snapshot, query, zone) | by_nature(snapshot, query)


def by_words(snapshot: Snapshot, query: Query) -> Signals:
    holders = _rarest(snapshot.postings.holders(query.terms))
    if not holders:
        return {}
    # One entry for each use of a term, ordered by term and then by position.
    counts, sittings = np.array([len(each) for each in holders]), snapshot.traits["sitting"]
    term, position = np.arange(len(holders)).repeat(counts), np.concatenate(holders, dtype=np.intp)
    sitting = sittings[position]
    first_in_sitting = np.concatenate([[True], (term[1:] != term[:-1]) | (sitting[1:] != sitting[:-1])])

    rarity = _rarity(counts, len(snapshot), floor=5)[term]
    sizes = snapshot.traits["terms"]
    own = _summed(position, 2 * rarity / (1 + sizes[position] / max(sizes.mean(), 1)), len(snapshot))
    asked = np.zeros_like(own)
    asked[1:] = (own * snapshot.traits["asks"])[:-1]
    once = term[first_in_sitting]
    sitting_rarity = _rarity(np.bincount(once), sittings[-1] + 1, floor=3)[once]
    return {
        "words": own,
        "words nearby": _lingering(position, rarity, first_in_sitting, sittings),
        "words in the question before": asked,
        "words in the sitting": _summed(sitting[first_in_sitting], sitting_rarity, sittings[-1] + 1)[sittings],
    }


def by_meaning(snapshot: Snapshot, vector: Vectors | None) -> Signals:
    meanings = snapshot.meanings
    if meanings is None or vector is None or len(vector) != len(meanings.centre):
        return {}
    cosines = meanings.similarity(vector)
    padded = np.zeros(len(snapshot) + 4, np.float32)
    padded[2 : 2 + len(meanings)] = (cosines - cosines.mean()) / (cosines.std() + 1e-6)
    own, around = padded[2:-2], [padded[:-4], padded[1:-3], padded[3:-1], padded[4:]]
    return {
        "meaning": own,
        "meaning around": reduce(np.add, around) / np.float32(4),
        "best meaning nearby": reduce(np.maximum, around, own),
    }


def by_date(snapshot: Snapshot, query: Query, zone: tzinfo) -> Signals:
    """People tell of a day on it or soon after, and seldom before."""
    if not query.asks:
        return {}
    said_at, now = snapshot.traits["said_at"], datetime.now(zone)
    first_year = max(1970 + int(said_at.min()) // (366 * DAY), now.year - 20)
    periods = dates.periods(query.text, now.date(), range(first_year, now.year + 1))
    if not periods:
        return {}
    closeness = np.zeros(len(snapshot), np.float32)
    for period in periods:
        start, end = (datetime.combine(day, time(), zone) for day in (period.first, period.last + timedelta(1)))
        away = np.maximum((start.timestamp() - said_at) / (2 * DAY), (said_at - end.timestamp()) / (7 * DAY))
        precision = 1.5 - 0.2 * math.log((end - start).days)
        np.maximum(closeness, precision * np.exp(-away.clip(0, 20).astype(np.float32)), out=closeness)
    return {"date": closeness}


def by_nature(snapshot: Snapshot, query: Query) -> Signals:
    """What speaks for a message whatever its topic."""
    traits = {name: snapshot.traits[name].astype(np.float32) for name in NATURE}
    return {
        "speaker": traits["by_user"] * query.speaker,
        "fresh words": np.log1p(traits["fresh"]),
        "substance": np.log1p(np.minimum(traits["terms"], 16)),
        "specifics": np.log1p(traits["specifics"]),
        "of self": traits["of_self"],
        "tells time": traits["tells_time"] * (2.5 if query.asks_when else 1),
        "opens a sitting": 4 / (4 + traits["place"]),
        "asks": traits["asks"],
        "length": np.log(traits["length"] + 10),
    }


def _rarity(counts: Positions, among: int, *, floor: float) -> Weights:
    """Of each term, scaled to a length of 1 for the query, or less if all its terms are common."""
    rarity: Weights = np.log((among + 1) / (counts + 0.5))
    return rarity / max(math.sqrt(rarity @ rarity), floor)


def _lingering(position: Positions, rarity: Weights, first: NDArray[np.bool_], sittings: Positions) -> Scores:
    """Each use of a term reaches to the edges of its sitting, or to where a neighbouring use is stronger."""
    sitting = sittings[position]
    start, end = sittings.searchsorted(sitting), sittings.searchsorted(sitting, "right")
    again = np.flatnonzero(~first)
    gap = position[again] - position[again - 1]
    start[again] = end[again - 1] = position[again - 1] + np.ceil(gap * HANDOVER)
    near = OFFSETS[:, None] + position
    reached = (start <= near) & (near < end)
    return _summed(near[reached], (LINGERING[:, None] * rarity)[reached], len(sittings))


def _summed(positions: Positions, weights: Weights, size: int) -> Scores:
    return np.bincount(positions, weights, size).astype(np.float32)


def _rarest(holders: list[NDArray[np.uint32]]) -> list[NDArray[np.uint32]]:
    found = sorted(filter(len, holders), key=len)[:MAX_TERMS]
    return found[: max(1, int(np.cumsum([len(each) for each in found]).searchsorted(MAX_HOLDERS)))]
