import pytest

from tests.support.azure.server import AzureStandIn


@pytest.fixture
def azure():
    with AzureStandIn() as stand_in:
        yield stand_in
