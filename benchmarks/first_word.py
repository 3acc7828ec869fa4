"""Plays twelve turns with the embedded model under default settings, and times each first word.

uv run python -m benchmarks.first_word --language ko
"""

import argparse
import tempfile
import time
from pathlib import Path

from tests.players import ApiPlayer
from tests.processes import Program

LINES = {
    "ko": "안녕, 난 지우야|오늘 면접을 봤어|많이 떨렸어|결과는 금요일에 나온대|저녁은 뭘 먹을까?|난 매운 걸 좋아해|"
    "너는 뭐 하고 있었어?|주말엔 바다에 갈 거야|동생이랑 같이 가|비가 안 왔으면 좋겠다|슬슬 졸리네|내 이름 기억나?",
    "en": "Hi, I'm Kit|I had an interview today|I was so nervous|They'll call on Friday|What should I eat?|"
    "I like spicy food|What were you up to?|I'm off to the sea this weekend|My brother is coming|I hope it stays dry|"
    "I'm getting sleepy|Do you remember my name?",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=LINES, default="ko")
    language = parser.parse_args().language
    with tempfile.TemporaryDirectory() as folder:
        program, start = Program(Path(folder), RATE_LIMITS="off"), time.perf_counter()
        try:
            player = ApiPlayer(program.serve().url, language=language)
            print(f"ready after {time.perf_counter() - start:.1f} s")
            for number, line in enumerate(LINES[language].split("|"), 1):
                events, start = player.stream(line), time.perf_counter()
                first, waited = next(events), time.perf_counter() - start
                *_, (_, result) = first, *events
                print(f"{number:2} {waited:5.1f} s  {line} → {result.get('aiMessage') or result['code']}")
        finally:
            program.kill()


if __name__ == "__main__":
    main()
