import subprocess
import sys

from threadpoolctl import threadpool_info, threadpool_limits

from hiero.core.blas import one_blas_thread


def test_the_users_setting_returns_when_the_last_of_overlapping_users_leaves():
    def fewest():
        return min(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        before = fewest()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert fewest() == 1
        second.__exit__(None, None, None)
        assert fewest() == before


def test_a_library_that_is_imported_later_is_limited_too():
    program = """
from threadpoolctl import threadpool_info, threadpool_limits
from hiero.core.blas import one_blas_thread
with one_blas_thread():
    pass
import scipy.linalg
with threadpool_limits(2), one_blas_thread():
    print({library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{1}\n"
