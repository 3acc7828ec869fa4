"""Dates in a query, and words of time in a message."""

_TIME_WORDS = """
    yesterday today tonight tomorrow ago last next recently since week weeks weekend month months year years
    monday tuesday wednesday thursday friday saturday sunday
    어제 오늘 내일 모레 그저께 지난 지난주 지난달 작년 내년 다음 주말 이번
"""
TIME_WORDS = frozenset(_TIME_WORDS.split())


def tells_time(words: list[str]) -> bool:
    return not TIME_WORDS.isdisjoint(words)
