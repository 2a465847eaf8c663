import pytest

from workbench.cli import main


@pytest.fixture
def cli(capsys):
    """Call the command line, and return its status, output and errors."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return call
