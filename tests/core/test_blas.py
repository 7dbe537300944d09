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
