"""Learning Mallows models from partial preferences, by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats, Indices
from inference.clock import clock
from inference.errors import InputError
from inference.mallows.ascent import MOST_THETA
from inference.mallows.certainty import Firmness, beats_chance, firmness, phi_intervals
from inference.mallows.likelihood import Likelihood, check_size
from inference.mallows.model import MallowsModel
from inference.mallows.people import People, has_judges, head_counts, people_of
from inference.mallows.search import Found, Reach, search
from inference.mallows.total import sampled_total, total_of
from inference.phrases import Verdict
from inference.progress import Progress, silent
from inference.rankings import Rankings, check_is_rankings, meaning
from inference.selecting import only_listed
from inference.stepwise import generators
from inference.work import Work

MOST_CLUSTERS = 50
MOST_STARTS = 1000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MallowsFit(MallowsModel):
    """Clusters are numbered from 0 by falling share. With judges, a person is a judge."""

    log_likelihood: float
    """NaN if even an estimate would take too long. Only a search by pairs can end so."""
    stderr: float
    """Of the log-likelihood; 0 unless some of its terms were estimated."""
    estimated: int
    """The people whose term was estimated, or inferred from a sample of the others."""
    phi_intervals: Floats
    """95% intervals by [cluster, end], which take the references as known."""
    firmness: Firmness
    assignments: Indices
    """Each person's most probable cluster, in the order of the file, with counts expanded."""
    certainty: Floats
    """The probability of that cluster."""
    judges: int
    """0 unless the data are comparisons with judges."""
    cyclic_judges: int
    """Those whose answers fit no ranking. Their comparisons were taken as independent."""
    search: Reach
    starts: int
    agreeing_starts: int
    converged: bool
    convincing: bool
    """Whether people agree more than some reference would make random answers seem to."""
    seconds: float

    @property
    def exact(self) -> bool:
        """Whether no term of the log-likelihood was estimated."""
        return not self.estimated

    @property
    def verdict(self) -> Verdict:
        """What can be claimed of the references, in a sentence or two."""
        found = self._search_verdict()
        if self.convincing:
            return found
        warning = (
            "Random answers could show as much agreement as these, so do not rely on the "
            "reference ranking or on phi."
        )
        return Verdict(False, f"{warning} {found.sentence}")

    def _search_verdict(self) -> Verdict:
        if self.search == "proven":
            return Verdict(True, "This consensus is the proven optimum: no ranking fits better.")
        starts = f"{self.agreeing_starts} of {self.starts} starts"
        if self.search == "pairs":
            return Verdict(
                False,
                "These preferences are too costly to search with in full, so the model was fitted "
                f"to the pairs within them, by a local search ({starts} ended here). "
                "A thorough search would go on to the maximum of the true likelihood.",
            )
        if not self.converged:
            return Verdict(False, "The local search had not levelled off when it was stopped.")
        step = "move of one item" if self.search == "moves" else "swap of two neighbours"
        alone, several = self.agreeing_starts < 2, len(self.shares) > 1
        return Verdict(
            not alone,
            "This is the best of a local search, not a proven optimum: "
            + f"no {step} improves it, and " * (not several)
            + f"{starts} led here."
            + " More starts may find a better one." * alone
            + " To see whether these clusters are real, compare models." * several,
        )


def fit_mallows(
    rankings: Rankings,
    *,
    clusters: int = 1,
    starts: int | None = None,
    thorough: bool = False,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
) -> MallowsFit:
    """Fit the reference ranking and phi, or a mixture of `clusters` such models.

    A list stands for all the rankings that agree with it, and so do one judge's comparisons
    together. Open lists are taken as top lists of the items that someone listed.

    `starts` is the number of local searches; by default cheap fits get more. Posets that would
    take the solvers over a few minutes to search with are fitted through their pairs,
    unless the search is to be `thorough`.
    """
    check_is_rankings(rankings)
    started, rankings = clock(), closed_set(rankings)
    (rng,) = generators(seed, "mallows", 1)
    if starts is not None and not 1 <= starts <= MOST_STARTS:
        raise InputError(f"The number of starts must be from 1 to {MOST_STARTS:,}, not {starts}.")
    with Work(threads, progress, memory_limit) as work:
        work.enter(0, "Sorting the preferences")
        people = people_to_fit(rankings, clusters, work)
        likelihood = Likelihood.of(people, work, seed)
        found = search(likelihood, clusters, starts, thorough, rng)
        work.enter(0.9, "Summing the likelihood")
        return _describe(rankings, likelihood, _by_share(found), rng, started)


def closed_set(rankings: Rankings) -> Rankings:
    return only_listed(rankings) if meaning(rankings) == "open" else rankings


def check_fit(rankings: Rankings, clusters: int) -> None:
    """Refuse what can be seen at a glance."""
    if not len(rankings.counts):
        raise InputError("There are no rankings to fit.")
    check_size(len(rankings.items))
    most = min(MOST_CLUSTERS, int(head_counts(rankings).sum()))
    if not 1 <= clusters <= most:
        raise InputError(f"The number of clusters must be from 1 to {most} here, not {clusters}.")


def people_to_fit(rankings: Rankings, clusters: int, work: Work) -> People:
    check_fit(rankings, clusters)
    people = people_of(rankings, work.tick)
    if not (len(people.layered) or len(people.comparisons.owners) or people.families):
        raise InputError("No list places one item above another, so there is nothing to fit.")
    if clusters > 1 and not (has_judges(rankings) or len(people.layered) or people.families):
        raise InputError(
            "Single comparisons cannot show clusters: that takes several from each person. "
            "Add a column that names the judge, or fit one cluster."
        )
    return people


def _by_share(found: Found) -> Found:
    summit = found.summit
    order = np.argsort(-summit.shares, kind="stable")
    components = [summit.components[cluster] for cluster in order]
    return found._replace(
        summit=summit._replace(components=components, shares=summit.shares[order])
    )


def _describe(
    rankings: Rankings,
    likelihood: Likelihood,
    found: Found,
    rng: np.random.Generator,
    started: float,
) -> MallowsFit:
    summit, people = found.summit, likelihood.people
    thetas = np.array([each.theta for each in summit.components])
    model = MallowsModel(
        items=rankings.items,
        lists=meaning(rankings),
        shares=summit.shares,
        phis=np.where(thetas < 1.5 * MOST_THETA, np.exp(thetas), 1.0),
        orders=np.array([each.order for each in summit.components]),
    )
    quick = likelihood.as_pairs(keep_lattices=True)
    if likelihood.solvers and found.reach == "pairs":
        chances, (guesses, _) = model.weigh(quick)
        total = sampled_total(model, likelihood.solvers, guesses, people.counts, quick.work, rng)
    else:
        chances, scores = model.weigh(likelihood)
        total = total_of(*scores, people.counts)
    firm = firmness(quick, summit, chances)
    persons = np.repeat(people.owners, head_counts(rankings))
    return MallowsFit(
        **vars(model),
        log_likelihood=total.log,
        stderr=total.stderr,
        estimated=total.estimated,
        phi_intervals=phi_intervals(summit, people.counts, found.reach == "pairs"),
        firmness=firm,
        convincing=beats_chance(quick, summit, firm),
        assignments=chances.argmax(axis=0).astype(np.int32)[persons],
        certainty=chances.max(axis=0)[persons],
        judges=len(people.counts) * has_judges(rankings),
        cyclic_judges=people.cyclic,
        search=found.reach,
        starts=found.starts,
        agreeing_starts=found.agreeing,
        converged=summit.converged,
        seconds=clock() - started,
    )
