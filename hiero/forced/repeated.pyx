"""The heuristic model, in the form that forced alignment looks up.

It holds only the few rules that were seen at two places. The others are singletons in the pair that they come from,
which extracts them again.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from hiero.core.hashmap cimport map_free, map_slot
from hiero.grammar.keys cimport hash_target, longer_side_key, rule_key
from hiero.grammar.records cimport Group, RuleStream, append_cells, read_body, read_group
from hiero.grammar.source cimport Rule

FEATURES = ("Count", "CountF", "CountE", "LexEgivenF", "LexFgivenE")


@cython.final
cdef class RepeatedRules:
    def __cinit__(self, streams):
        """The rules must have FEATURES."""
        cdef RuleStream rules
        cdef const int32_t* cell
        cdef Group group
        self.sides.push_back(KnownSide(0, 0, 0))
        for rules in streams:
            with nogil:
                cell = rules.cells.data()
                while cell < rules.cells.data() + rules.cells.size():
                    self.add_side(cell)
                    cell = read_group(cell, &group)

    def __dealloc__(self):
        map_free(&self.rule_numbers)
        map_free(&self.side_numbers)

    cdef int add_side(self, const int32_t* cells) except -1 nogil:
        cdef Group group
        cdef Rule rule
        cdef uint64_t signature, key = 0
        cdef int64_t* number
        cdef int32_t symbol
        cdef float lexical
        cdef const int32_t* end = read_group(cells, &group)
        for symbol in group.source[:group.length]:
            key = longer_side_key(key, symbol)
            number = map_slot(&self.side_numbers, key)
            number[0] = max(number[0], 0)
        map_slot(&self.side_numbers, key)[0] = self.sides.size()
        self.sides.push_back(KnownSide(self.rules.size(), group.rule_count, 0))
        while group.bodies < end:
            group.bodies = read_body(group.bodies, NULL, &rule)
            if rule.feature_count != 5:
                with gil:
                    raise ValueError(f"the rules need the features {FEATURES}")
            self.sides.back().count = rule.values[1]
            map_slot(&self.rule_numbers, rule_key(key, hash_target(rule.target, rule.length)))[0] = self.rules.size()
            lexical = rule.values[3] + rule.values[4]
            self.rules.push_back(KnownRule(self.targets.size(), rule.length, rule.values[0], rule.values[2], lexical))
            append_cells(&self.targets, rule.target, rule.length)
            signature = 0
            for symbol in rule.target[:rule.length]:
                signature |= word_signature(symbol)
            self.signatures.push_back(signature)
        return 0
