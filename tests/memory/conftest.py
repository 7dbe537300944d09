import shutil

import pytest


@pytest.fixture
def own_model(demo_model, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(demo_model, tmp_path / "model")
