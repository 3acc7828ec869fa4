"""The settings and files of a deployment."""

import re

import yaml

from aifriends.serving import secret_key
from aifriends.settings.reading import names_read
from tests.production.cluster import DEPLOY


def test_production_settings_pass_djangos_deployment_checks(cluster):
    result = cluster.first.run("check", "--deploy", "--database", "default", "--fail-level", "DEBUG")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_machine_that_was_not_given_the_key_is_told(cluster):
    forgetful = cluster.machine("forgetful", SECRET_KEY=None)
    assert secret_key.GENERATED in forgetful.run("check", "--deploy").stderr
    forgetful.serve("--no-migrate").stop()
    assert secret_key.GENERATED in forgetful.output
    assert secret_key.DIFFERENT in forgetful.output
    with cluster.redis.client() as redis:
        redis.delete(*redis.keys(f"*{secret_key.__name__}"))
    assert "SECRET_KEY" not in cluster.first.output + cluster.second.output + cluster.worker.output


def test_the_compose_file_sets_only_real_variables_and_has_no_default_secret():
    text, example = (DEPLOY / "compose.yaml").read_text(), (DEPLOY / "env.example").read_text()
    assert yaml.safe_load(text)["services"]["web"]["environment"].keys() <= names_read
    assert {use for _, use in re.findall(r"\$\{\w*(KEY|PASSWORD)(..)", text)} == {":?"}
    listed = dict(re.findall(r"^(\w+)=(.*)", example, re.M))
    assert set(listed.values()) == {""}
    assert set(re.findall(r"\$\{(\w+):\?", text)) <= listed.keys() <= names_read | {"MYSQL_PASSWORD", "REDIS_PASSWORD"}
