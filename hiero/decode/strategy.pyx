"""The interface of other searches than the chart's. strategy.pxd describes it."""


cdef class Strategy:
    """One thread's working copy of a `SearchMethod`."""

    cdef int begin(self, Chart chart) except -1:
        """Start a sentence, before it is parsed."""
        return 0

    cdef int search(self, Chart chart, CubePruner pruner, double pop_limit, bint keep_alternatives) except -1 nogil:
        """Give the root of a parsed chart its hypothesis, if there is a translation."""
        return 0

    cdef bint find_values(self, const Edge* edge) except -1 nogil:
        """Tell whether an edge adds to its own features, and if so set `values`, one for each of `columns`."""
        return False
