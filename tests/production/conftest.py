import pytest

from tests.fakes.model_server import ModelServer
from tests.production.cluster import Cluster
from tests.production.witness import Witness
from tests.servers import MySQL, Redis


@pytest.fixture(scope="package")
def _cluster(tmp_path_factory):
    """With a model of its own, so that its background work never reaches another test's."""
    folder = tmp_path_factory.mktemp("cluster")
    with (
        Redis(folder) as redis,
        MySQL(folder) as mysql,
        ModelServer() as model,
        Cluster(folder, mysql, redis, model) as cluster,
    ):
        cluster.install()
        yield cluster


@pytest.fixture
def cluster(_cluster):
    _cluster.start()
    _cluster.model.reset()
    _cluster.reset_rate_limits()
    return _cluster


@pytest.fixture
def witness(cluster):
    """Plays through nginx, and has one turn behind them."""
    witness = Witness(cluster.url)
    witness.insist("before")
    return witness
