"""A job keeps linear algebra on one thread, and leaves the user's own setting as it was."""

from threadpoolctl import threadpool_info, threadpool_limits

from surefoot.job import Job


def threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_a_job_runs_on_one_thread_and_gives_the_others_back():
    Job(threads, set).run()
    with threadpool_limits(2, "blas"):
        assert Job(threads, set).run() == {1}
        assert threads() == {2}
