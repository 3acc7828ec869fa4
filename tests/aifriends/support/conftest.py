import pytest

from tests.aifriends.support.staff import Agent, hire, new_soulmate


@pytest.fixture
def support(db):
    return Agent(hire("Support"))


@pytest.fixture
def operator(db):
    return Agent(hire("Operator"))


@pytest.fixture
def superuser(db):
    return Agent(hire("superuser"))


@pytest.fixture
def soulmate(db):
    return new_soulmate()
