import pytest

from samplers.errors import InputError
from samplers.formats.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(saved, encoding):
    assert read_text(saved("# Größe\r\nx ~ dnorm(0, 1)\r\n", encoding=encoding)) == "# Größe\nx ~ dnorm(0, 1)\n"


@pytest.mark.parametrize("text", ["−1", "°C\n1\n2\n", "# σ²\nmodel {\n y ~ dnorm(0, 1)\n}\n", "×\n1\n", "±½", "‰"])
def test_text_that_is_nothing_like_prose_reads_as_it_was_written(saved, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        content = text.encode(encoding, "replace")
        assert read_text(saved(content)) == content.decode(encoding)


def test_an_empty_file_is_empty_text(saved):
    assert read_text(saved("")) == ""


def test_refusals_name_the_cause(saved, tmp_path):
    with pytest.raises(InputError, match="larger than"):
        read_text(saved("x" * 100), limit=99)
    with pytest.raises(InputError, match="not text"):
        read_text(saved(bytes(range(256)) * 4))
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_text(tmp_path / "absent")
