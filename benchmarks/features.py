"""Times each feature through the running server, on a chat of ordinary size and on one ten times as long.

uv run python -m benchmarks.features
"""

import argparse
import json
import time
from collections.abc import Callable

import httpx

from benchmarks import rig
from tests.players import ApiPlayer, data, history, until
from tests.processes import Program

REPEATS = 7


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The quickest of the repeats, which is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
        if isinstance(result, httpx.Response):
            result.raise_for_status()
    return min(times)


def in_browser(program: Program) -> ApiPlayer:
    """A player who has a session cookie, so that pages can be timed too."""
    player = ApiPlayer(program.url)
    del player.http.headers["Authorization"]
    player.http.get("/start/")
    form = {"adult": "on", "csrfmiddlewaretoken": player.http.cookies["csrftoken"]}
    assert player.http.post("/start/", data=form).is_redirect
    player.http.headers["X-CSRFToken"] = player.http.cookies["csrftoken"]
    player.create()
    return player


def card(entries: int) -> bytes:
    lore = [{"keys": [f"장소{n}"], "content": f"장소{n}에 얽힌 이야기"} for n in range(entries)]
    return json.dumps({"data": {"name": "Ines", "character_book": {"entries": lore}}}).encode()


def measure(program: Program, messages: int) -> dict[str, float]:
    player, file = in_browser(program), history(*rig.chat_lines(messages))
    http, api, page = player.http, player.path, f"/soulmates/{player.soulmate_id}/"
    times = {"import a history": seconds(lambda: player.upload(file))}
    times["import it again"] = seconds(lambda: player.upload(file))
    until(lambda: time.sleep(0.5) or not player.memory()["indexing"], 3600)
    time.sleep(10)  # summary and facts
    oldest = player.logs(after=0, size=60)["logs"][-1]
    reads = {
        "chat page": page,
        "list page": "/soulmates/",
        "profile page": page + "profile/",
        "memory page": page + "memory/",
        "oldest page of the log": f"{api}/chat/logs?before={oldest['id']}",
        "search, many hits": f"{api}/chat/logs?search=칼국수",
        "search, no hit": f"{api}/chat/logs?search=없는말",
        "read the memory": api + "/memory",
    }
    times |= {name: seconds(lambda path=path: http.get(path), REPEATS) for name, path in reads.items()}
    times["turn"] = seconds(lambda: player.send("동생이랑 칼국수 먹은 게 언제였지?"), REPEATS)
    times["regenerate"] = seconds(player.regenerate, REPEATS)
    times["undo"] = seconds(player.undo, REPEATS)
    times["forget an old turn"] = seconds(lambda: http.delete(f"{api}/turns/{oldest['turnId']}/memory"))
    times["the turn after that"] = seconds(lambda: player.send("엄마랑 전시회에 간 게 언제였지?"))
    times["export the history"] = seconds(lambda: http.get(api + "/chat/export"))
    times["export everything"] = seconds(lambda: http.get("/api/players/me/export"))
    times["rebuild the memory"] = seconds(lambda: http.post(api + "/memory/restore"))
    times["forget everything"] = seconds(lambda: http.delete(api + "/memory"))
    upload = {"file": ("card.json", card(messages // 20))}
    times["import a card"] = seconds(lambda: http.post("/api/soulmates/import", files=upload))
    player.soulmate_id = data(http.get("/api/soulmates"))["soulmates"][-1]["id"]
    times["turn with its lorebook"] = seconds(lambda: player.send("장소7에서 만나"), REPEATS)
    program.stop()
    times["start the server"] = seconds(program.serve)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=2000, help="the card has one lore entry for every 20")
    sizes = [(messages := parser.parse_args().messages), 10 * messages]
    results = []
    with rig.fake_model(chunks=1, seconds=0) as model_url:
        for size in sizes:
            with rig.product(model_url) as program:
                results.append(measure(program, size))
    print(f"| | ms at {sizes[0]:,} messages | at {sizes[1]:,} | ratio |\n|---|---|---|---|")
    for name, small in results[0].items():
        print(f"| {name} | {small * 1000:,.0f} | {results[1][name] * 1000:,.0f} | {results[1][name] / small:.1f}× |")


if __name__ == "__main__":
    main()
