import gzip
import io
import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from aifriends.players.models import Player
from aifriends.privacy import batches, ledger
from aifriends.privacy.erasure import erase_player
from aifriends.privacy.models import Erasure, Tombstone
from chatlog.models import ChatLog, Conversation
from soulmates import services
from soulmates.models import Soulmate
from tests.aifriends.privacy.data import all_rows, erase, in_files, live_a_life, sweep
from tests.players import ApiPlayer, data, error


def run(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO())


def lose_the_database():
    call_command("flush", interactive=False)


def contents():
    return {model: rows for model, rows in all_rows().items() if model is not Tombstone}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.gz"


def test_every_value_survives(player, model, file):
    live_a_life(player, model, 'zebra\u2028\\ %s "')
    before = contents()
    run("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    lose_the_database()
    run("restore", file)
    assert contents() == before
    assert player.say("back again")["affectionScore"] == 2


def test_mysql_is_told_to_count_the_rows_of_a_restore(player, file):
    run("backup", file)
    with CaptureQueriesContext(connection) as queries:
        run("restore", file, "--replace")
    analyzed = [query["sql"] for query in queries if query["sql"].startswith("ANALYZE")]
    assert any("chatlog_chatlog" in sql for sql in analyzed) == (connection.vendor == "mysql")


def test_a_backup_is_of_one_moment_and_blocks_no_turn(player, file, monkeypatch):
    player.say("before")
    before, pages = contents(), batches.pages

    def with_a_turn_before_the_log(rows, *args):
        if rows.model is ChatLog:
            with ThreadPoolExecutor() as pool:
                pool.submit(player.say, "meanwhile").result()
        return pages(rows, *args)

    with monkeypatch.context() as patch:
        patch.setattr(batches, "pages", with_a_turn_before_the_log)
        run("backup", file)
    assert "meanwhile" in player.log()
    run("restore", file, "--replace")
    assert contents() == before


@pytest.mark.parametrize("lost", ["nothing", "the database", "the ledger file"])
def test_a_restore_revives_nobody(new_player, model, file, lost):
    leaving, staying = new_player(), new_player()
    live_a_life(leaving, model, "zebra")
    staying.say("kept")
    kept = staying.soulmate_id
    staying.create()
    staying.say("zebra in a deleted chat")
    run("backup", file)
    assert b"zebra in a deleted chat" in gzip.decompress(file.read_bytes())
    data(staying.http.delete(staying.path))
    receipt = erase(leaving.id)
    if lost == "the database":
        lose_the_database()
    elif lost == "the ledger file":
        ledger.path().unlink()
    run("restore", file, "--replace")
    error(leaving.http.get(leaving.path), 401)
    assert "zebra" not in repr(all_rows())
    assert connection.vendor != "sqlite" or b"zebra" not in in_files()
    staying.soulmate_id = Soulmate.objects.get().pk
    assert (staying.soulmate_id, staying.log()[0]) == (kept, "kept")
    assert Erasure.objects.filter(pk=receipt.pk).exists() == (lost != "the database")


def test_an_erasure_that_is_still_waiting_counts(player, file):
    run("backup", file)
    erase_player(Player.objects.get())
    run("restore", file, "--replace")
    assert (Player.objects.count(), Erasure.objects.get().status) == (0, "done")


@pytest.mark.parametrize("deleted_later", [False, True])
def test_a_soulmate_that_started_over_comes_back_without_its_past(player, file, deleted_later):
    player.say("zebra")
    run("backup", file)
    services.start_over(Soulmate.objects.get())
    if deleted_later:
        data(player.http.delete(player.path))
    sweep()
    lose_the_database()
    run("restore", file)
    assert "zebra" not in repr(all_rows())
    assert [each.affection_score for each in Soulmate.objects.all()] == ([] if deleted_later else [0])


def test_a_soulmate_is_not_taken_for_an_erased_one_that_had_its_id(player, file):
    data(player.http.delete(player.path))
    sweep()
    newcomer = services.create(Player.objects.get(), name="Sora", gender="FEMALE")
    Soulmate.objects.filter(pk=newcomer.pk).update(id=player.soulmate_id)  # as after a move to a new database
    run("backup", file)
    services.start_over(Soulmate.objects.get())
    sweep()
    run("restore", file, "--replace")
    assert Soulmate.objects.get().name == "Sora"


@pytest.mark.parametrize("erased_later", [False, True])
def test_a_guest_who_has_since_signed_in_shares_the_accounts_fate(player, file, erased_later):
    run("backup", file)
    account = Player.objects.create(username="member")
    for table in (Conversation, Soulmate):
        table.objects.update(player=account)
    ledger.bury("merged", [player.id])
    Player.objects.filter(pk=player.id).delete()
    if erased_later:
        erase(account.pk)
    run("restore", file, "--replace")
    assert [Player.objects.count(), Soulmate.objects.count()] == [0 if erased_later else 1] * 2


def test_on_a_new_machine_it_asks_for_the_ledger(player, file, tmp_path):
    run("backup", file)
    erase(player.id)
    copy = ledger.path().rename(tmp_path / "copy")
    copy.write_text(copy.read_text() + "\n0123cut", "utf-8-sig", newline="\r\n")
    lose_the_database()
    with pytest.raises(CommandError, match="--ledger"):
        run("restore", file)
    with pytest.raises(CommandError, match="can't be read"):
        run("restore", file, "--ledger", tmp_path / "mistyped")
    run("restore", file, "--without-ledger")
    assert Player.objects.count() == 1
    run("restore", file, "--replace", "--ledger", copy)
    assert Player.objects.count() == 0
    assert ledger.in_file(copy) <= ledger.in_file(ledger.path())


def test_another_secret_key_is_refused_unless_it_is_meant(player, file, settings):
    run("backup", file)
    assert settings.SECRET_KEY.encode() not in gzip.decompress(file.read_bytes())
    settings.SECRET_KEY = "another"
    with pytest.raises(CommandError, match="secret key"):
        run("restore", file, "--replace")
    run("restore", file, "--replace", "--new-key")
    assert player.soulmate()["name"] == "Sora"


def edited(change):
    def damage(content):
        header, *pages = gzip.decompress(content).splitlines(keepends=True)
        change(header := json.loads(header), pages)
        return gzip.compress(b"".join([json.dumps(header).encode(), b"\n", *pages]))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: b"SQLite format 3", "damaged"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:-1], "damaged"),
        (lambda content: content[:-90] + bytes([content[-90] ^ 1]) + content[-89:], "damaged"),
        (edited(lambda header, pages: pages.pop()), "damaged"),
        (edited(lambda header, pages: pages.insert(-1, pages[0])), "did not take a row"),
        (edited(lambda header, pages: header["migrations"].append("chatlog.0099_later")), "newer release"),
        (edited(lambda header, pages: header["migrations"].pop()), "older release"),
    ],
)
def test_a_bad_file_is_refused_and_loses_nothing(player, file, damage, cause):
    run("backup", file)
    player.create(name="Newer")
    before = all_rows()
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(CommandError, match=cause):
        run("restore", file, "--replace")
    assert all_rows() == before


def test_nothing_is_overwritten_by_accident(player, file, tmp_path, monkeypatch):
    run("backup", file)
    with pytest.raises(CommandError, match="--replace"):
        run("restore", file)
    with pytest.raises(CommandError, match="is not a backup"):
        run("backup", ledger.path())
    whole = file.read_bytes()

    def full_disk(*args):
        raise OSError("No space left on device")

    monkeypatch.setattr(batches, "pages", full_disk)
    with pytest.raises(CommandError, match="No space left"):
        run("backup", file)
    assert (file.read_bytes(), sorted(tmp_path.iterdir())) == (whole, [file, ledger.path()])


def test_a_running_sqlite_server_moves_to_the_tests_own_database(program, site, file, settings):
    """With TEST_DATABASE_URL, this is the move to MySQL."""
    old = program(SECRET_KEY=settings.SECRET_KEY).serve()
    player = ApiPlayer(old.url, nickname="하늘 💩")
    player.say("안녕 💩")
    before = player.http.get("/api/players/me/export").json()
    assert old.run("backup", str(file)).returncode == 0
    old.stop()
    shutil.copy(old.data / "erased.ledger", ledger.path())
    run("restore", file)
    player.http.base_url = site
    after = player.http.get("/api/players/me/export").json()
    for section in ("player", "soulmates", "conversations", "turns", "messages", "memory", "tokens"):
        assert after[section] == before[section]
    assert player.say("again")["affectionScore"] == 2
