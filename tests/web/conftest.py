import pytest

from tests.web.served import Served


@pytest.fixture
def serve(program):
    running = []

    def serve(**settings):
        running.append(Served(program.setup(**settings)).start())
        return running[-1]

    with program.entered():
        yield serve
        for served in running:
            served.stop()
