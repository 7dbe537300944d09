"""The side table that `hiero.forced` makes: new relative frequencies for the rules that forced alignment used."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint64_t

from hiero.grammar.keys cimport NO_SLOT, find_slot

import numpy as np

from hiero.core.arrayfile import Format, write_arrays
from hiero.grammar.side_tables import lay_out, load_table

FORMAT = Format("count model", 1)


def _log_shares(counts, sides):
    groups = np.unique(sides, return_inverse=True)[1]
    return np.log(counts / np.bincount(groups, counts)[groups])


@cython.final
cdef class CountModel:
    """`weight` is its share in the logarithms `EgivenF` and `FgivenE`. If it `prunes`, unused rules are left out."""

    def __cinit__(self, arrays):
        self.arrays, (self.weight, self.prunes) = dict(arrays), arrays["mixing"]
        self.keys, self.estimates, (self.homes,) = arrays["keys"], arrays["estimates"], arrays["homes"]
        if self.estimates.shape[0] != 2 * self.keys.shape[0] or not 0 <= self.weight <= 1:
            raise ValueError("each rule needs two estimates, and the weight must be from 0 to 1")

    @staticmethod
    def estimate(uses):
        """From records with the keys `rule`, `source` and `target`, and a `count`. A rule may have many."""
        keys, rules = np.unique(uses["rule"], return_inverse=True)
        counts, sides = np.bincount(rules, uses["count"]), np.empty_like(keys)
        arrays, slots = lay_out(keys)
        estimates = np.zeros((len(arrays["keys"]), 2), np.float32)
        for column, side in enumerate(("source", "target")):
            sides[rules] = uses[side]
            estimates[slots, column] = _log_shares(counts, sides)
        return CountModel({**arrays, "estimates": estimates.ravel(), "mixing": np.ones(2, np.float32)})

    def __reduce__(self):
        return CountModel, (self.arrays,)

    @staticmethod
    def load(path):
        return load_table(path, FORMAT, {"estimates": np.float32, "mixing": np.float32}, CountModel)

    def save(self, path):
        write_arrays(path, FORMAT, self.arrays, {})

    def interpolated(self, weight, *, prunes=True):
        return CountModel({**self.arrays, "mixing": np.array([weight, prunes], np.float32)})

    def __len__(self):
        return np.count_nonzero(self.arrays["keys"])

    cdef const Estimate* find(self, uint64_t rule) noexcept nogil:
        cdef int64_t slot = find_slot(&self.keys[0], self.keys.shape[0], self.homes, rule)
        if slot == NO_SLOT:
            return NULL
        cdef const Estimate* found = <const Estimate*>&self.estimates[2 * slot]
        return found if isfinite(found.e_given_f) and isfinite(found.f_given_e) else NULL
