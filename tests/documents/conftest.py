import pytest

import hiero


@pytest.fixture
def translated(demo_translator, tmp_path):
    """Translate a text that is saved under a name. The result is the output's text; `findings` are the last run's."""

    def translate(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        translate.findings = hiero.translate_document(demo_translator, tmp_path / name, tmp_path / f"out-{name}")
        return (tmp_path / f"out-{name}").read_bytes().decode()

    return translate
