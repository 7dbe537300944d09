import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.core.ragged import Ragged


@given(st.lists(st.lists(st.integers(0, 9)), min_size=1), st.data())
def test_selecting_and_joining_equal_the_same_on_lists(rows, data):
    picked = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    ragged = Ragged.from_rows(rows)
    joined = Ragged.concatenate([ragged.select(np.array(picked, int)), ragged.select(slice(1, None))])
    assert [row.tolist() for row in joined] == [rows[i] for i in picked] + rows[1:]


@pytest.mark.parametrize("offsets", [[], [1, 3], [0, 4], [0, 5, 3]])
def test_offsets_that_native_code_could_not_trust_are_refused(offsets):
    with pytest.raises(ValueError, match="offsets"):
        Ragged(np.zeros(3, np.int32), np.array(offsets, np.int64))
