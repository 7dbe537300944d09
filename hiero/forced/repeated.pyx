"""The heuristic model, in the form that forced alignment looks up.

It holds only the few rules that were seen at two places. The others are singletons in the pair that they come from,
which extracts them again.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t, uintptr_t
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from
from hiero.core.hashmap cimport HashMap, MapEntry, map_clear, map_probe
from hiero.grammar.aligned cimport MAX_SPAN
from hiero.grammar.keys cimport hash_target, longer_side_key, rule_key
from hiero.grammar.records cimport Group, RuleStream, append_cells, read_body, read_group
from hiero.grammar.source cimport Rule

import numpy as np

from hiero.core.pieces import GrowingArray

FEATURES = ("Count", "CountF", "CountE", "LexEgivenF", "LexFgivenE")


@cython.final
cdef class Collector:
    """Turns streams of rules into columns of bytes. Its vectors hold the rows of one stream only."""

    cdef dict columns
    cdef vector[KnownRule] rules
    cdef vector[uint64_t] signatures
    cdef vector[KnownSide] sides
    cdef vector[int32_t] targets
    cdef vector[MapEntry] rule_numbers, side_numbers
    cdef size_t rule_count, side_count, target_count
    cdef uint64_t[MAX_SPAN] prefixes  # of the last side, which shares most of them with the next

    def __cinit__(self):
        self.columns, self.side_count = {}, 1
        self.sides.push_back(KnownSide(0, 0, 0))
        self.add(RuleStream())

    cdef add(self, RuleStream rules):
        cdef const int32_t* cell = rules.cells.data()
        with nogil:
            while cell < rules.cells.data() + rules.cells.size():
                cell = self.add_side(cell)
        self.extend("rules", self.rules.data(), sizeof(KnownRule) * self.rules.size())
        self.extend("signatures", self.signatures.data(), 8 * self.signatures.size())
        self.extend("sides", self.sides.data(), sizeof(KnownSide) * self.sides.size())
        self.extend("targets", self.targets.data(), 4 * self.targets.size())
        self.extend("rule_numbers", self.rule_numbers.data(), sizeof(MapEntry) * self.rule_numbers.size())
        self.extend("side_numbers", self.side_numbers.data(), sizeof(MapEntry) * self.side_numbers.size())
        self.rules.clear()
        self.signatures.clear()
        self.sides.clear()
        self.targets.clear()
        self.rule_numbers.clear()
        self.side_numbers.clear()

    cdef extend(self, name, const void* rows, size_t size):
        self.columns.setdefault(name, GrowingArray(np.uint8)).extend(array_from(rows, size, np.uint8))

    cdef const int32_t* add_side(self, const int32_t* cells) except NULL nogil:
        """Return the next group."""
        cdef Group group
        cdef Rule rule
        cdef uint64_t signature, key = 0
        cdef int32_t i, symbol
        cdef float lexical
        cdef const int32_t* end = read_group(cells, &group)
        for i in range(min(group.length, <int32_t>MAX_SPAN)):
            key = longer_side_key(key, group.source[i])
            if i + 1 == group.length or key != self.prefixes[i]:
                self.side_numbers.push_back(MapEntry(key, self.side_count if i + 1 == group.length else 0))
            self.prefixes[i] = key
        self.sides.push_back(KnownSide(self.rule_count, group.rule_count, 0))
        self.side_count += 1
        while group.bodies < end:
            group.bodies = read_body(group.bodies, &rule)
            if rule.feature_count != 5:
                with gil:
                    raise ValueError(f"the rules need the features {FEATURES}")
            self.sides.back().count = rule.values[1]
            self.rule_numbers.push_back(MapEntry(rule_key(key, hash_target(rule.target, rule.length)), self.rule_count))
            lexical = rule.values[3] + rule.values[4]
            self.rules.push_back(KnownRule(self.target_count, rule.length, rule.values[0], rule.values[2], lexical))
            append_cells(&self.targets, rule.target, rule.length)
            signature = 0
            for symbol in rule.target[:rule.length]:
                signature |= word_signature(symbol)
            self.signatures.push_back(signature)
            self.rule_count += 1
            self.target_count += rule.length
        return end


@cython.final
cdef class RepeatedRules:
    def __cinit__(self, streams):
        """The rules must have FEATURES."""
        cdef Collector collector = Collector()
        for rules in streams:
            collector.add(<RuleStream?>rules)
        columns, self.arrays = collector.columns, []
        self.rules = <KnownRule*>self.keep(columns["rules"].array)
        self.signatures = <uint64_t*>self.keep(columns["signatures"].array)
        self.sides = <KnownSide*>self.keep(columns["sides"].array)
        self.targets = <int32_t*>self.keep(columns["targets"].array)
        self.rule_numbers = self.map_of(columns.pop("rule_numbers").array)
        self.side_numbers = self.map_of(columns.pop("side_numbers").array)

    cdef void* keep(self, array) except? NULL:
        self.arrays.append(array)
        return <void*><uintptr_t>array.ctypes.data

    cdef HashMap map_of(self, column) except *:
        """A map that never grows, from the bytes of its entries. Of two values for one key, it has the larger."""
        cdef const uint8_t[::1] data = column
        cdef const MapEntry* entries = <const MapEntry*>&data[0]
        cdef size_t i, count = len(column) // sizeof(MapEntry)
        cdef size_t capacity = <size_t>1 << <int>(<object>(count + count // 2)).bit_length()
        cdef HashMap table = HashMap(<MapEntry*>self.keep(np.empty((capacity, 2), np.int64)), capacity, 0)
        cdef MapEntry* slot
        with nogil:
            map_clear(&table)
            for i in range(count):
                slot = map_probe(&table, entries[i].key)
                slot.key, slot.value = entries[i].key, max(slot.value, entries[i].value)
        return table
