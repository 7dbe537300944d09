# Letting Ctrl-C reach a Python caller from a loop that may run for long.
#
#     for step in range(count):
#         heed_signals(step, 4096)

from cpython.exc cimport PyErr_CheckSignals


cdef inline int run_signal_handlers() except -1 with gil:
    return PyErr_CheckSignals()


cdef inline int heed_signals(size_t step, size_t period) except -1 nogil:
    """This takes the GIL at the last step of each period, so choose one that is longer than a usual job."""
    return run_signal_handlers() if step % period == period - 1 else 0
