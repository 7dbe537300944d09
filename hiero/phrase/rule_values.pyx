"""Reads some features of a rule by their names, whichever table it comes from."""

cimport cython
from libc.string cimport memset


@cython.final
cdef class RuleValues:
    def __cinit__(self, tables, names):
        self.places = [[names.index(name) if name in names else -1 for name in table.feature_names] for table in tables]
        self.count = len(names)

    cdef void read(self, int32_t table, const Rule* rule, float* values) noexcept nogil:
        """Write a value for each name. It is 0 where the rule has none."""
        cdef const int32_t* places = self.places[table].data()
        cdef int32_t i
        memset(values, 0, sizeof(float) * self.count)
        for i in range(rule.feature_count):
            if places[rule.features[i]] >= 0:
                values[places[rule.features[i]]] = rule.values[i]
