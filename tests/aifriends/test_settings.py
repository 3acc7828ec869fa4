import os
import re
import runpy
from pathlib import Path

import environ
import pytest
from django.core.exceptions import ImproperlyConfigured

from aifriends.settings import reading

MAIL = {"EMAIL_URL": "smtp://127.0.0.1", "SITE_URL": "https://chat.example"}
BAD = {
    "AIFRIENDS_DATA_DIR": ["a-file", "a-file/inside", "~nobody-has-this-name/data", "x" * 300],
    "DATABASE_URL": [
        "hunter2",
        "postgres://me:hunter2@db/game",
        "mysql:db/game",
        "mysql://",
        "mysql://me:hunter2@db",
        "mysql://me:hunter2@db/",
        "mysql://me:hunter2@db:port/game",
        "mysql://me:hunter2@db:70000/game",
        "mysql://me:hunter2@[db/game",
        "mysql://me:123#hunter2@db/game",
        "mysql://me:123/hunter2@db/game",
        "mysql://me:hunter2@db/game?pool=5",
        "mysql://me:hunter2@db/game?charset=latin1",
        "mysql://me:hunter2@db/game?connect_timeout=soon",
        "sqlite://:memory:",
        "sqlite:///:memory:",
        "sqlite:///",
        "sqlite://chat.sqlite3",
        "sqlite:///no/such/folder.sqlite3",
        "sqlite:///chat%00.sqlite3",
    ],
    "REDIS_URL": [
        "localhost:6379",
        "redis://",
        "redis://:hunter2@cache:port",
        "redis://:hunter2@cache/one",
        "redis://:hunter2@cache/0?pool=5",
        "redis://:hunter2@cache/0?socket_timeout=soon",
    ],
    "EMAIL_URL": ["mail.example", "smtp://", "filemail:///tmp", "smtp://me:hunter2@mail:port", "smtp://mail?tls=1"],
    "EMAIL_FROM": ["nobody", "me@example.com\nBcc: you@example.com"],
    "SITE_URL": ["", "chat.example", "https://chat.example/game", "https://me:hunter2@chat.example"],
    "TIME_ZONE": ["Seoul", "Asia", "KST", "+09:00", "../../etc/passwd", "/etc/passwd", "zone.tab", "x" * 300],
    "ALLOWED_HOSTS": [",", "https://chat.example", "chat.example:8000", "one.example two.example", "*.example"],
    "TRUSTED_PROXIES": ["*", "nginx", "10.0.0.1/8"],
    "LLM_PROVIDER": ["ollama"],
    "EMBEDDING_PROVIDER": ["off"],
    "LOG_FORMAT": ["xml"],
    "LLM_BASE_URL": ["localhost:11434", "http:///v1", "http://my model/v1", "http://model:0", "http://mo\ndel"],
    "EMBEDDING_BASE_URL": ["ftp://model"],
    "LLM_TIMEOUT": ["0", "-1", "nan", "inf", "60s"],
    "LLM_QUEUE_SECONDS": ["0", "240"],
    "CHAT_MEMORY_MAX_MESSAGES": ["1", "2.5", "twenty", "9" * 5000],
    "PROMPTS_DIR": ["a-file", "missing", "~nobody-has-this-name"],
    "PROMPT_VERSION": ["../v1"],
    "BLOCKED_WORDS": ["\udcb9\udcd9"],
    **{name: ["hunter2\nmore", "“hunter2”"] for name in ("LLM_API_KEY", "EMBEDDING_API_KEY", "METRICS_TOKEN")},
    **{name: ["maybe"] for name in ("DEBUG", "HTTPS", "LONG_TERM_MEMORY", "RATE_LIMITS")},
    **{name: ["-1"] for name in ("LLM_CONCURRENCY", "LLM_CONTEXT_TOKENS", "RECALL_BUDGET_CHARS", "DAILY_MODEL_CALLS")},
    **{name: ["0", "36501"] for name in ("CHAT_MEMORY_RETENTION_DAYS", "CHAT_LOG_RETENTION_DAYS")},
}
FREE_TEXT = {"SECRET_KEY", "LLM_MODEL", "EMBEDDING_MODEL", "EXTRA_ADVISORS", "HELPLINE_KO", "HELPLINE_EN"}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Reads the settings afresh, from these variables and the `.env` in `tmp_path` alone."""
    monkeypatch.chdir(tmp_path)

    def run(**variables):
        monkeypatch.setattr(environ.Env, "ENVIRON", {"AIFRIENDS_DATA_DIR": "data"} | variables)
        return runpy.run_path(str(Path(reading.__file__).with_name("operator.py")))

    return run


@pytest.mark.parametrize(
    ("name", "value"), [pytest.param(name, value, id=f"{name}={value!a:.50}") for name in BAD for value in BAD[name]]
)
def test_a_bad_value_gets_one_line_that_names_it_and_hides_it(load, name, value):
    Path("a-file").touch()
    with pytest.raises(ImproperlyConfigured, match=rf"\A.*\b{name}\b.*\Z") as refusal:
        load(**MAIL | {name: value})
    assert "hunter2" not in str(refusal.value)


def test_every_variable_is_tried_with_a_bad_value():
    assert reading.names_read == BAD.keys() | FREE_TEXT


def test_the_docs_list_every_variable_and_no_other():
    manual = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", manual, re.MULTILINE)) == reading.names_read


@pytest.mark.parametrize("command", ["serve", "migrate"])
def test_the_program_prints_that_line_and_nothing_else(program, command):
    run = program(TIME_ZONE="Seoul").run(command)
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr == "aifriends: TIME_ZONE must be a time zone such as Asia/Seoul\n"


def test_the_defaults_are_safe(load):
    found = load(OPENAI_API_KEY="stray", LLM_TIMEOUT=" ")
    names = ("DEBUG", "RATE_LIMITS", "DAILY_MODEL_CALLS", "TRUSTED_PROXIES", "METRICS_TOKEN", "EMAIL_URL")
    assert [found[name] for name in names] == [False, True, 20_000, [], "", ""]
    assert (found["CHATMEMORY"]["PROVIDER"], found["LLM_QUEUE_SECONDS"]) == ("embedded", 120)


def test_a_load_test_has_no_cap_unless_one_is_set(load):
    assert load(RATE_LIMITS="off")["DAILY_MODEL_CALLS"] == 0
    assert load(RATE_LIMITS="off", DAILY_MODEL_CALLS="5")["DAILY_MODEL_CALLS"] == 5


def test_addresses_as_hosting_services_hand_them_out(load, monkeypatch):
    monkeypatch.setattr("aifriends.settings.storage.find_spec", bool)
    found = load(
        DATABASE_URL="mysql://me:a%23b+c@db:25060/game?ssl-mode=REQUIRED",
        REDIS_URL="rediss://:a%23b@cache:6380/2?ssl_cert_reqs=required",
        EMAIL_URL="smtp+tls://me%40example.com:a%23b@mail.example",
        SITE_URL="https://chat.example/",
    )
    database = found["DATABASES"]["default"]
    assert (database["PASSWORD"], database["PORT"], database["OPTIONS"]["ssl_mode"]) == ("a#b+c", 25060, "REQUIRED")
    names = ("EMAIL_HOST_USER", "EMAIL_HOST_PASSWORD", "EMAIL_PORT", "EMAIL_USE_TLS", "DEFAULT_FROM_EMAIL", "SITE_URL")
    expected = ["me@example.com", "a#b", 587, True, "noreply@chat.example", "https://chat.example"]
    assert [found[name] for name in names] == expected


@pytest.mark.parametrize(
    ("saved", "value"),
    [
        ("LLM_MODEL=모델", "모델"),
        ("\ufeffLLM_MODEL=모델\r\n\r\n", "모델"),
        ("# a note\rLLM_MODEL=모델\r", "모델"),
        ("  export LLM_MODEL\t= 모델\u00a0 \n", "모델"),
        ("LLM_MODEL=모델  # it's the small one", "모델"),
        ('LLM_MODEL = "a # b"  # a note', "a # b"),
        ("LLM_MODEL='a b'", "a b"),
        ("LLM_MODEL=a#b=$c'", "a#b=$c'"),
        (r'LLM_MODEL="C:\Users\me\new.gguf"', r"C:\Users\me\new.gguf"),
        ("LLM_MODEL=  # none yet", ""),
        ('LLM_MODEL=""', ""),
        ("LLM_MODEL=old\nLLM_MODEL=new", "new"),
    ],
)
def test_dotenv_as_people_save_it(load, saved, value):
    Path(".env").write_bytes(saved.encode())
    assert load()["CHATMEMORY"]["MODEL"] == value
    assert load(LLM_MODEL="the environment wins")["CHATMEMORY"]["MODEL"] == "the environment wins"


@pytest.mark.parametrize(
    ("saved", "advice"),
    [
        *((f"LLM_MODEL={word}".encode(code), "as UTF-8") for word, code in [("a", "utf-16"), ("a", "utf-16-le")]),
        ("BLOCKED_WORDS=바보".encode("cp949"), "as UTF-8"),
        (b"\nLLM_API_KEY: hunter2", "line 2"),
        (b'LLM_API_KEY= "hunter2', "line 1"),
    ],
)
def test_a_dotenv_that_cannot_be_read_names_the_cause(load, saved, advice):
    Path(".env").write_bytes(saved)
    with pytest.raises(ImproperlyConfigured, match=advice) as refusal:
        load()
    assert "hunter2" not in str(refusal.value)


def test_a_locale_without_korean_gets_advice(program, tmp_path):
    (tmp_path / ".env").write_text("BLOCKED_WORDS=바보", "utf-8")
    run = program(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").run("check")
    assert run.stderr.count("\n") == run.stderr.count("PYTHONUTF8=1") == 1


def test_the_secret_key_is_made_once_and_a_damaged_one_is_never_replaced(load):
    assert load()["SECRET_KEY"] == load()["SECRET_KEY"] != load(AIFRIENDS_DATA_DIR="other")["SECRET_KEY"]
    Path("data/secret_key").write_text("")
    with pytest.raises(ImproperlyConfigured, match="SECRET_KEY"):
        load()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize(
    ("holds", "home", "before", "after"),
    [
        (None, "/", 0o755, 0o700),
        ("aifriends.sqlite3", "/", 0o755, 0o700),
        ("holiday.jpg", "/", 0o755, 0o755),
        (None, "/", 0o1777, 0o1777),
        (None, "data", 0o755, 0o755),
    ],
)
def test_only_a_folder_of_its_own_is_made_private(load, monkeypatch, holds, home, before, after):
    folder = Path("data")
    folder.mkdir()
    folder.chmod(before)
    monkeypatch.setenv("HOME", os.path.abspath(home))
    if holds:
        (folder / holds).touch()
    load()
    assert (folder.stat().st_mode & 0o7777, (folder / "secret_key").stat().st_mode & 0o777) == (after, 0o600)
