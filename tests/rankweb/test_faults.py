"""The quick forms of the fault trials. RANKWEB_TEST_FAULTS names stacks: "redis,rabbitmq"."""

import os

import pytest

from tests import trials
from tests.services import STACKS, installation_on

CHOSEN = os.environ.get("RANKWEB_TEST_FAULTS", "embedded").split(",")


@pytest.fixture
def site(request, tmp_path):
    if request.param not in CHOSEN:
        pytest.skip(f"starts servers of its own; set RANKWEB_TEST_FAULTS={request.param}")
    with installation_on(request.param, tmp_path) as installation:
        yield installation


def on(*stacks):
    return pytest.mark.parametrize("site", stacks, indirect=True)


@on(*STACKS)
def test_every_run_is_right_under_random_kills(site):
    assert trials.random_kills(site, runs=10, kills=5)["right"] == 10


@on("redis", "rabbitmq")
def test_runs_survive_a_broker_that_restarts_empty(site):
    assert trials.broker_restart(site)["right"] == 7


@on("embedded")
def test_duplicate_messages_repeat_no_run(site):
    assert trials.duplicate_deliveries(site, copies=20)["right"] == 8


@on("redis", "rabbitmq")
def test_a_long_run_holds_no_message(site):
    assert trials.outlasting_the_broker_s_patience(site)["right"] == 2


@on("redis")
def test_runs_survive_the_database_going_away(site):
    assert trials.database_away(site, seconds=1)["right"] == 8


@on("redis")
def test_a_frozen_worker_s_run_is_taken_over(site):
    assert trials.frozen_worker(site)["right"] == 1


@on("embedded")
def test_killing_idle_pool_processes_does_not_wedge_the_worker(site):
    assert trials.idle_pool_killed(site)["right"] == 3


@on("embedded")
def test_a_crash_fails_one_run_and_spares_its_neighbours(site):
    assert trials.kernel_crash(site) == {"clear failures": 1, "right": 2}


@on("embedded")
def test_ctrl_c_stops_everything_and_requeues(site):
    assert trials.ctrl_c(site)["right"] == 1


@on("embedded")
def test_a_killed_sampler_goes_on_from_its_checkpoint(site):
    assert trials.resumed_sampler(site, sweeps=8_000)["same result"]
