"""Rules on their way from a reader or an extractor to a packer or a writer. records.pxd gives the layout."""

from hiero.core.buffers cimport copy_out

cdef vector[int32_t] counting = range(MAX_RULE_FEATURES + 1)
DENSE_IDS = counting.data()


cdef class RuleStream:
    """Only native code fills one, here or in a cluster's worker, so its readers trust its layout."""

    def __reduce__(self):
        return RuleStream, (), (copy_out(self.cells.data(), 4 * self.cells.size()),)

    def __setstate__(self, state):
        cdef bytearray cells = state[0]
        append_cells(&self.cells, <const int32_t*><const char*>cells, len(cells) // 4)

    def __len__(self):
        """The number of rules."""
        cdef const int32_t* cell = self.cells.data()
        cdef Group group
        cdef Py_ssize_t count = 0
        while cell < self.cells.data() + self.cells.size():
            cell = read_group(cell, &group)
            count += group.rule_count
        return count
