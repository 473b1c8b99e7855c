"""For tests that give a server a short timeout, and must hold on a machine that is too slow for it."""

import contextlib
import functools
import time

import pytest

from tests.support.program import PATIENCE


class TooSlow(Exception):
    """The timeout struck where the test did not mean it to, so the attempt shows nothing."""


def given_enough_time(seconds):
    """Gives a test its `timeout`, and runs it again with twice as much whenever it raises TooSlow."""

    def decorate(test):
        @functools.wraps(test)
        def attempts(*, timeout, **fixtures):
            while timeout < PATIENCE / 4:
                with contextlib.suppress(TooSlow):
                    return test(timeout=timeout, **fixtures)
                timeout *= 2
            return test(timeout=timeout, **fixtures)

        return pytest.mark.parametrize("timeout", [seconds])(attempts)

    return decorate


@contextlib.contextmanager
def within(seconds):
    """For steps that must beat a timeout. If they did, and yet failed, that failure stands."""
    began = time.monotonic()
    try:
        yield
    finally:
        if time.monotonic() - began > seconds:
            raise TooSlow


def assert_runs_out_of_time(server, body, content_type=None):
    """The deadline must find the job running, and not still being uploaded."""
    try:
        reply = server.post("/v1/run", body, content_type)
    except ConnectionError as error:
        raise TooSlow from error
    if reply.status == 408:
        raise TooSlow
    reply.refused(504, mentions="--request-timeout")
