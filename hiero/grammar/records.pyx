"""Rules on their way from a reader or an extractor to a packer or a writer. records.pxd gives the layout."""


cdef class RuleStream:
    """Only native code fills one, so its readers trust its layout."""

    def __len__(self):
        """The number of rules."""
        cdef const int32_t* cell = self.cells.data()
        cdef Group group
        cdef Py_ssize_t count = 0
        while cell < self.cells.data() + self.cells.size():
            cell = read_group(cell, &group)
            count += group.rule_count
        return count
