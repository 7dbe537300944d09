"""The interface between the decoder and whatever holds rules. source.pxd describes it."""


cdef class Matcher:
    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        """The node after the word on `lattice.arcs[arc]`, or NO_NODE."""
        return NO_NODE

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        """The node after a gap with this label, or NO_NODE."""
        return NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        """Append the rules whose source side ends at this node, if any."""
        return 0


cdef class RuleSource:
    cpdef Matcher match(self, Lattice lattice):
        raise NotImplementedError
