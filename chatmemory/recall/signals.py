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
Signals = dict[str, Scores]

MAX_TERMS = 32
MAX_HOLDERS = 4000  # beyond this the query's commoner terms say little and cost much
# A topic lingers: within a sitting a term counts for the messages after its own, and less for those before.
OFFSETS = np.arange(-3, 7)
LINGERING = np.where(OFFSETS < 0, 0.6**-OFFSETS, 0.8**OFFSETS).astype(np.float32)
DAY = 86_400


def by_words(snapshot: Snapshot, query: Query) -> Signals:
    count, sitting = len(snapshot), snapshot.traits["sitting"]
    sittings = int(sitting[-1]) + 1
    own, nearby, whole = np.zeros(count, np.float32), np.zeros(count, np.float32), np.zeros(sittings, np.float32)
    squares = sitting_squares = 0.0
    for holders in _rarest(snapshot.postings.holders(query.terms)):
        rarity = math.log((count + 1) / (len(holders) + 0.5))
        own[holders] += rarity
        nearby += rarity * _lingering(holders, sitting)
        held = np.bincount(sitting[holders], minlength=sittings) > 0
        sitting_rarity = math.log((sittings + 1) / (np.count_nonzero(held) + 0.5))
        whole[held] += sitting_rarity
        squares, sitting_squares = squares + rarity**2, sitting_squares + sitting_rarity**2
    scale = 1 / max(math.sqrt(squares), 5)
    terms = snapshot.traits["terms"].astype(np.float32)
    own *= 2 * scale / (1 + terms / max(terms.mean(), 1))
    return {
        "words": own,
        "words nearby": nearby * scale,
        "words in the question before": np.insert(own * snapshot.traits["asks"], 0, 0)[:-1],
        "words in the sitting": (whole / max(math.sqrt(sitting_squares), 3))[sitting],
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
    said_at, now = snapshot.traits["said_at"], datetime.now(zone)
    first_year = max(1970 + int(said_at.min()) // (366 * DAY), now.year - 20)
    periods = dates.periods(query.text, now.date(), range(first_year, now.year + 1)) if query.asks else []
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
    traits = {name: column.astype(np.float32) for name, column in snapshot.traits.items()}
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


def _lingering(holders: NDArray[np.uint32], sitting: NDArray[np.intp]) -> Scores:
    near = (holders[:, None] + OFFSETS).clip(0, len(sitting) - 1)
    reach = np.zeros(len(sitting), np.float32)
    np.maximum.at(reach, near.ravel(), (LINGERING * (sitting[near] == sitting[holders, None])).ravel())
    return reach


def _rarest(holders: list[NDArray[np.uint32]]) -> list[NDArray[np.uint32]]:
    found = sorted(filter(len, holders), key=len)[:MAX_TERMS]
    return found[: max(1, int(np.cumsum([len(each) for each in found]).searchsorted(MAX_HOLDERS)))]
