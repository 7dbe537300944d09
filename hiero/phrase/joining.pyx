"""Puts the values of a reordering table on the rules of a phrase table, so that search needs one look-up."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot
from hiero.grammar.orientation cimport ORIENTATION_VALUES
from hiero.grammar.records cimport (
    DENSE_IDS, MAX_RULE_FEATURES, Group, RuleStream, append_body, count_bodies, open_group, read_body, read_group,
)
from hiero.grammar.source cimport Rule


cdef inline uint64_t hash_side(uint64_t key, const int32_t* side, int32_t length, const int32_t* ids) noexcept nogil:
    """`ids` replace the words, unless NULL."""
    cdef int32_t symbol
    for symbol in side[:length]:
        key = combine(key, symbol if ids == NULL or symbol < 0 else ids[symbol])
    return combine(key, length)


@cython.final
cdef class OrientationJoiner:
    """Keeps a reordering table, by the ids that its words have in a phrase table with this many features."""

    cdef HashMap places  # in `known`
    cdef vector[float] known
    cdef int32_t first_feature

    def __cinit__(self, reordering, vector[int32_t] source_ids, vector[int32_t] target_ids, int32_t feature_count):
        cdef RuleStream rules
        cdef const int32_t* cell
        cdef Group group
        cdef Rule rule
        cdef uint64_t key
        cdef float value
        symbols = reordering.symbols
        if (source_ids.size(), target_ids.size()) != (len(symbols.source_words), len(symbols.target_words)):
            raise ValueError("each word needs an id")
        self.first_feature = feature_count
        for rules in reordering.streams():
            cell = rules.cells.data()
            while cell < rules.cells.data() + rules.cells.size():
                cell = read_group(cell, &group)
                key = hash_side(0, group.source, group.length, source_ids.data())
                while group.bodies < cell:
                    group.bodies = read_body(group.bodies, &rule)
                    if rule.feature_count == ORIENTATION_VALUES:
                        map_slot(&self.places, hash_side(key, rule.target, rule.length, target_ids.data()))[0] = (
                            self.known.size()
                        )
                        for value in rule.values[:ORIENTATION_VALUES]:
                            self.known.push_back(value)

    def __dealloc__(self):
        map_free(&self.places)

    def joined(self, RuleStream rules not None):
        """The same rules. Those that the reordering table has get its values, as features after all the others."""
        cdef RuleStream result = RuleStream()
        cdef const int32_t* cell = rules.cells.data()
        cdef vector[int32_t] features
        cdef vector[float] values
        cdef Group group
        cdef Rule rule
        cdef size_t opened
        cdef int64_t place
        cdef uint64_t key
        cdef int32_t i
        with nogil:
            while cell < rules.cells.data() + rules.cells.size():
                cell = read_group(cell, &group)
                key = hash_side(0, group.source, group.length, NULL)
                opened = open_group(&result.cells, group.source, group.length)
                while group.bodies < cell:
                    group.bodies = read_body(group.bodies, &rule)
                    place = map_get(&self.places, hash_side(key, rule.target, rule.length, NULL))
                    features.assign(rule.features, rule.features + rule.feature_count)
                    values.assign(rule.values, rule.values + rule.feature_count)
                    if place != ABSENT and rule.feature_count + ORIENTATION_VALUES <= MAX_RULE_FEATURES:
                        for i in range(ORIENTATION_VALUES):
                            features.push_back(self.first_feature + i)
                            values.push_back(self.known[place + i])
                    if rule.features == DENSE_IDS and rule.feature_count == self.first_feature:
                        rule.features = NULL
                    else:
                        rule.features = features.data()
                    rule.feature_count, rule.values = values.size(), values.data()
                    append_body(&result.cells, &rule)
                count_bodies(&result.cells, opened, group.rule_count)
        return result
