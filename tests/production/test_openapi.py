"""Requests generated from the OpenAPI schema, valid and not. EXPLORE=20 sends twenty times as many."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.players import data

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
EXAMPLES = 8 * int(os.environ.get("EXPLORE", "1"))


def furnish(player):
    """Gives the player one of everything, and returns the ids by the names that requests use."""
    turn_id, chat = player.say("Hello")["id"], data(player.quick("Hello"))["conversationId"]
    fact = data(player.http.post(player.path + "/memory/facts", json={"text": "Likes tea"}), 201)
    path = {"soulmate_id": player.soulmate_id, "turn_id": turn_id, "conversation_id": chat, "fact_id": fact["id"]}
    return path | {"soulmateId": player.soulmate_id, "turnId": turn_id, "conversationId": chat}


def statuses(operation, player, site):
    ids, seen = furnish(player), set()
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(cases, st.sampled_from([True, True, True, False]))
    def send(case, with_real_ids):
        for part in (case.path_parameters, case.query, case.body) if with_real_ids else ():
            if isinstance(part, dict):
                part.update({name: ids[name] for name in part.keys() & ids.keys()})
        credentials = {"Authorization": f"Bearer {player.token}"}
        response = case.call(base_url=site, headers=credentials, proxies={"http": ""})
        case.validate_response(response, checks=CHECKS)
        seen.add(response.status_code)

    send()
    return seen


def test_no_request_breaks_the_server_and_every_answer_fits_the_schema(site, player, new_player, subtests):
    document = player.http.get("/api/schema", params={"format": "json"}).json()
    operations = [found.ok() for found in schemathesis.openapi.from_dict(document).get_all_operations()]
    served = []
    for operation in operations:
        with subtests.test(operation.label):
            served.append(min(statuses(operation, new_player(), site)) < 300)
    assert sum(served) > 0.75 * len(operations), "too few requests got past the ids and the validation"
