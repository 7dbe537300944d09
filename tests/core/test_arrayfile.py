import numpy as np
import pytest

from hiero.core.arrayfile import ArrayFile, Format, is_array_file, write_arrays
from hiero.core.errors import InputError

FORMAT = Format("sample", 2)


@pytest.fixture
def path(tmp_path):
    arrays = {"ids": np.arange(5, dtype=np.int32), "none": np.zeros(0), "scores": np.array([0.5, -1], np.float32)}
    write_arrays(tmp_path / "sample", FORMAT, arrays, {"order": 3})
    return tmp_path / "sample"


def test_round_trip(path):
    stored = ArrayFile(path, FORMAT)
    stored.verify()
    assert is_array_file(path)
    assert stored.array("ids", np.int32).tolist() == [0, 1, 2, 3, 4]
    assert stored.array("none", np.float64).tolist() == []
    assert stored.array("scores", np.float32).tolist() == [0.5, -1]
    assert stored.setting("order", int) == 3


def test_another_kind_or_a_newer_version_is_named(path):
    with pytest.raises(InputError, match="a sample, not a grammar"):
        ArrayFile(path, Format("grammar", 2))
    with pytest.raises(InputError, match="Upgrade"):
        ArrayFile(path, Format("sample", 1))


def test_every_truncation_is_refused(path):
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError):
            ArrayFile(path, FORMAT)


def test_changed_data_fails_the_checksum(path):
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    with pytest.raises(InputError, match="'scores' fails the checksum"):
        ArrayFile(path, FORMAT).verify()
