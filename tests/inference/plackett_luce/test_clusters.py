"""The two models with clusters: the Dirichlet-process mixture, and groups."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from inference.errors import InputError, TooBigError
from inference.formats import read_rankings
from inference.packing import pack_for_fit
from inference.plackett_luce import (
    adjusted_rand_index,
    fit_groups,
    fit_mixture,
    fit_nonparametric,
    fit_plackett_luce,
    simulate_mixture,
)
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of, three_groups

RANKINGS, TRUTH, WEIGHTS = three_groups()
FITS = {
    "closed": lambda r, **options: fit_mixture(r, sweeps=200, **options),
    "open": lambda r, **options: fit_mixture(replace(r, lists="open"), sweeps=200, **options),
    "groups": fit_groups,
}
EVERY_MODEL = FITS | {
    "single": partial(fit_plackett_luce, posterior=True, sweeps=100),
    "nonparametric": partial(fit_nonparametric, sweeps=100),
}


@cache
def fitted(model):
    return EVERY_MODEL[model](RANKINGS, threads=1)


@pytest.mark.parametrize("model", FITS)
def test_planted_groups_are_recovered_in_file_order(model):
    fit = fitted(model)
    assert (fit.assignments == TRUTH).mean() > 0.97
    assert np.abs(fit.weights[:3] - WEIGHTS).sum(axis=1).max() < 0.15
    assert ((fit.lower[:3] < WEIGHTS) & (fit.upper[:3] > WEIGHTS)).mean() > 0.8
    entropy = -WEIGHTS[0] @ np.log(WEIGHTS[0]) / np.log(12 + (model == "open"))
    assert fit.entropies[:3] == pytest.approx([entropy] * 3, abs=0.04)
    assert fit.co_clustering[:3, :3] == pytest.approx(np.eye(3), abs=0.15)
    by_draw = fit.cluster_draws.weights.reshape(len(fit.cluster_draws), len(fit.shares), -1)
    assert by_draw.mean(axis=0)[:3, :12] == pytest.approx(fit.weights[:3], abs=0.01)
    assert fit.verdict.trusted
    assert all(map(fit.held_out.supports, fit.held_out.models))


@pytest.mark.parametrize("model", ["closed", "open"])
def test_the_least_squares_partition_is_in_file_order_too(model):
    assert adjusted_rand_index(fitted(model).partition, TRUTH) > 0.85


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_the_threads_change_nothing_and_the_seed_does(model):
    assert pack_for_fit(RANKINGS).useful_threads(3) == 3
    again, other = EVERY_MODEL[model](RANKINGS, threads=3), EVERY_MODEL[model](RANKINGS, seed=1)
    assert np.array_equal(again.posterior.weights, fitted(model).posterior.weights)
    assert np.array_equal(again.lower, fitted(model).lower)
    assert not np.array_equal(other.posterior.weights[0], again.posterior.weights[0])


@pytest.mark.parametrize("model", FITS)
def test_the_order_of_the_rows_changes_nothing(model):
    backwards = replace(RANKINGS, picks=RANKINGS.picks.reshape(-1, 5)[::-1].ravel())
    fit = FITS[model](backwards)
    assert np.array_equal(fit.assignments[::-1], fitted(model).assignments)
    assert fit.held_out.single == pytest.approx(fitted(model).held_out.single, rel=1e-12)


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_progress_never_goes_back_and_can_stop_the_fit(model):
    shares = []

    def stop(done, stage):
        raise KeyboardInterrupt

    EVERY_MODEL[model](RANKINGS, progress=lambda done, stage: shares.append(round(done, 9)))
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1
    with pytest.raises(KeyboardInterrupt):
        EVERY_MODEL[model](RANKINGS, progress=stop)


@pytest.mark.parametrize("model", FITS)
def test_ties_and_counts_are_fitted_and_expanded(model):
    rng, people = np.random.default_rng(0), defaultdict(list)
    for order, label in zip(RANKINGS.picks.reshape(-1, 5), TRUTH, strict=True):
        people[tuple(map(tuple, oracles.with_ties(rng, order[:3], 0.3)))].append(label)
    counts = [len(labels) for labels in people.values()]
    fit = FITS[model](rankings_of(list(people), 12, counts=counts))
    assert max(counts) > 5
    assert adjusted_rand_index(fit.assignments, np.concatenate(list(people.values()))) > 0.8


@pytest.mark.parametrize("model", FITS)
def test_no_groups_are_found_among_people_who_are_alike(model):
    weights = np.random.default_rng(0).lognormal(0, 1.5, 150)
    fit = FITS[model](simulate_mixture(weights, 600, length=8)[0])
    assert fit.sizes[0] > 0.95 * 600


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_one_list_is_enough_to_finish(model):
    fit = EVERY_MODEL[model](rankings_of([[[1], [0]]], 3))
    assert np.isfinite([fit.weights, fit.lower, fit.upper]).all()
    assert fit.verdict.sentence in " ".join(repr(fit).split())


@pytest.mark.parametrize("model", ["closed", "groups"])
def test_pairs_are_said_to_be_too_short_for_clusters(model):
    pairs = rankings_of([[[0], [1]], [[1], [2]], [[2], [0]]], 3, "subset", [20, 9, 5])
    assert "single choice" in FITS[model](pairs).verdict.sentence


def test_the_number_of_groups_is_chosen_by_held_out_lists():
    fit = fitted("groups")
    assert len(fit.shares) == 3
    assert [candidate.clusters for candidate in fit.candidates][:5] == [1, 2, 3, 4, 5]
    lists = [[[item] for item in order] for order in RANKINGS.picks.reshape(-1, 5)]
    exact = sum(oracles.log_chance(places, fit.shares, fit.weights) for places in lists)
    assert fit.log_likelihood == pytest.approx(exact, rel=1e-10)


def test_many_groups_are_found_though_random_starts_never_agree_on_them():
    weights = np.random.default_rng(0).lognormal(0, 2, (17, 120))
    rankings, truth = simulate_mixture(weights, 1500, length=8)
    fit = fit_groups(rankings)
    assert len(fit.shares) == 17
    assert adjusted_rand_index(fit.assignments, truth) > 0.97
    assert fit.verdict.trusted


@pytest.mark.parametrize("clusters", [2, 3, 4])
def test_groups_reach_the_best_known_fits_of_real_ballots(shared, clusters):
    known = json.loads((shared / "data/fits.json").read_text())["finite_mixture_best_known"]
    fit = fit_groups(read_rankings(shared / "data" / known["file"], lists="top"), clusters=clusters)
    assert fit.log_likelihood > known["log_likelihood_by_clusters"][str(clusters)] - 1


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (fit_groups, {"clusters": 0}),
        (fit_groups, {"clusters": 101}),
        (fit_groups, {"restarts": 1}),
        (fit_mixture, {"chains": 1}),
        (fit_mixture, {"sweeps": 5}),
        (fit_mixture, {"seed": -1}),
        (fit_nonparametric, {"sigma": 1}),
    ],
)
def test_unusable_settings_are_refused(fit, options):
    with pytest.raises(InputError):
        fit(RANKINGS, **options)


@pytest.mark.parametrize("model", FITS)
def test_more_people_than_memory_are_refused_at_once(model):
    with pytest.raises(TooBigError):
        FITS[model](rankings_of([[[0], [1]], [[1], [0]]], 2, counts=[10**12, 5]))


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_the_memory_that_was_granted_is_the_limit(model):
    with pytest.raises(TooBigError, match="1 MB is allowed"):
        EVERY_MODEL[model](rankings_of([[[0, 1], [2]]], 4, counts=[10**5]), memory_limit=10**6)


def test_more_ties_than_memory_are_refused_by_a_sampler():
    with pytest.raises(TooBigError):
        fit_nonparametric(rankings_of([[[0, 1], [2]]], 4, counts=[10**12]))
