import pytest

from tests.core.providers import abi


@pytest.fixture
def objects():
    """Closes what a test has made, which must leave nothing alive."""
    before = abi.get("runtime_get_counter", abi.LIVE_OBJECTS)
    with abi.Objects() as made:
        yield made
    assert abi.get("runtime_get_counter", abi.LIVE_OBJECTS) == before
