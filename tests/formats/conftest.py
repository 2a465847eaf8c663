import pytest

from samplers.formats.delimited import tail


@pytest.fixture
def saved(tmp_path):
    """Write a file, byte for byte, and return its path."""

    def save(text, name="draws.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(tail, "BLOCK_BYTES", 256)
