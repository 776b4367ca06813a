"""From a scene's risk budget to each layer's cuts, by order statistics of scores on unseen samples."""

import math
from dataclasses import dataclass

import numpy as np

from classifier.engine import lgdnbf
from classifier.engine.layers import BLOCK, PASS, REVIEW, Cuts, decide
from classifier.engine.parameters import Unseen

CONFIDENCE = 0.95
FIRST_LAYER_SHARE = 0.2  # of each budget
# Cuts that rest on fewer of the worst spam samples follow one mislabelled sample, and flood the queue.
MIN_SPAM_RANK = 3
# Until then, the model reviews at most this share of the ham that it does not take for spam.
YOUNG_REVIEW_SHARE = 0.05
YOUNG_MIN_LOG_ODDS = -2.0


@dataclass(frozen=True, slots=True)
class Budget:
    """The largest shares of ham to block and of spam to pass. `rfs` and `rfh` set the first layer by hand."""

    ham_blocked: float = 0.001
    spam_passed: float = 0.03
    rfs: float | None = None
    rfh: float | None = None
    minimum_risk: bool = False

    def __post_init__(self) -> None:
        for name in ("ham_blocked", "spam_passed"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be a share from 0 to 1, not {getattr(self, name)}.")
        for name in ("rfs", "rfh"):
            if (factor := getattr(self, name)) is not None and not factor >= 0:
                raise ValueError(f"{name} is a distance and must be 0 or more, not {factor}.")


@dataclass(frozen=True, slots=True)
class Thresholds:
    cuts: tuple[Cuts, ...]  # one for each layer
    ham_needed: int  # more ham samples, near-duplicates counting as one, before the model may block
    keepable_ham_budget: float | None
    keeps_spam_budget: bool
    expected_ham_blocked: float
    expected_spam_passed: float
    expected_review_share: float
    expected_risk_share: float

    @property
    def rfs(self) -> float:
        return self.cuts[0].block_above

    @property
    def rfh(self) -> float:
        """Negative in minimum-risk mode, where the ham zone reaches across the line as far as the spam zone."""
        return -self.cuts[0].pass_below

    @property
    def can_block(self) -> bool:
        return any(cuts.block_above < math.inf for cuts in self.cuts)


def safe_rank(samples: int, share: float) -> int:
    """The largest r for which, with CONFIDENCE, at most `share` of new scores exceed the r-th highest sample."""
    if share in (0, 1):
        return int(share * samples)
    counts = np.arange(min(samples, math.ceil(samples * share) + 1))
    steps = np.log((samples - counts) / (counts + 1) * share / (1 - share))
    binomial = np.exp(samples * math.log1p(-share) + steps.cumsum() - steps)
    return int((binomial.cumsum() <= 1 - CONFIDENCE + 1e-9).sum())


def choose_thresholds(unseen: Unseen, z: float, budget: Budget) -> Thresholds:
    distance = lgdnbf.signed_distance(unseen.x.astype(float), unseen.y, z)
    log_odds, is_spam = unseen.log_odds.astype(float), unseen.is_spam
    ham, spam = int((~is_spam).sum()), int(is_spam.sum())
    ham_rank, spam_rank = safe_rank(ham, budget.ham_blocked), safe_rank(spam, budget.spam_passed)
    has_enough_spam = spam_rank >= MIN_SPAM_RANK

    if budget.minimum_risk:
        cuts = _minimum_risk(distance[~is_spam], ham_rank, budget.rfs)
    else:
        rfs, block_above = _share_between_layers(distance[~is_spam], log_odds[~is_spam], ham_rank, budget.rfs)
        rfh, pass_depth = _share_between_layers(-distance[is_spam], -log_odds[is_spam], spam_rank, budget.rfh)
        pass_below = -pass_depth if has_enough_spam else _young_pass_cut(log_odds, is_spam, budget.spam_passed)
        first = Cuts(-rfh, rfs, pass_is_final=budget.rfh is not None, block_is_final=budget.rfs is not None)
        cuts = (first, Cuts(pass_below, block_above))

    action, _ = decide(cuts, (distance, log_odds), unseen.is_familiar)
    spam_passed = float((action[is_spam] == PASS).mean())
    zones = lgdnbf.zones(distance, cuts[0].block_above, -cuts[0].pass_below)
    keepable = 1 - (1 - CONFIDENCE) ** (1 / ham)
    return Thresholds(
        cuts,
        ham_needed=_ham_needed(ham, budget),
        keepable_ham_budget=keepable if keepable < 0.5 else None,
        keeps_spam_budget=has_enough_spam and spam_passed <= budget.spam_passed,
        expected_ham_blocked=float((action[~is_spam] == BLOCK).mean()),
        expected_spam_passed=spam_passed,
        expected_review_share=float((action == REVIEW).mean()),
        expected_risk_share=float((zones == lgdnbf.RISK_ZONE).mean()),
    )


def _ham_needed(ham: int, budget: Budget) -> int:
    if safe_rank(ham, budget.ham_blocked) or budget.rfs is not None or budget.ham_blocked == 0:
        return 0
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-budget.ham_blocked)) - ham


def _share_between_layers(
    distance: np.ndarray, log_odds: np.ndarray, rank: int, factor: float | None
) -> tuple[float, float]:
    """Both layers' cuts against one kind of mistake, from the samples that could suffer it; higher is more wrong.

    The first cut uses up some ranks, and the second takes the rest among the samples that are left, so the two
    together keep the confidence of a single cut.
    """
    if factor is None:
        spent = int(rank * FIRST_LAYER_SHARE)
        factor = _cut(distance, spent)
        is_left = (distance < factor) | (log_odds <= 0)
        spent = min(spent, int((~is_left).sum()) + 1)  # a mistake that the later layer prevents costs nothing
    else:
        is_left = distance <= factor
        spent = int((~is_left).sum())
    return float(factor), _cut(log_odds[is_left], rank - spent)


def _cut(margins: np.ndarray, rank: int) -> float:
    """The margin of this rank from the top, but never on the wrong side of even odds."""
    if not 0 < rank <= len(margins):
        return math.inf
    return max(0.0, float(np.partition(margins, -rank)[-rank]))


def _minimum_risk(ham_distance: np.ndarray, rank: int, rfs: float | None) -> tuple[Cuts, ...]:
    rfs = _cut(ham_distance, rank) if rfs is None else float(rfs)
    # With too few samples for an RFS, what lies on the spam side goes to review.
    pass_below = math.nextafter(rfs, math.inf) if rfs < math.inf else 0.0
    return Cuts(pass_below, rfs, pass_is_final=True, block_is_final=True), Cuts(-math.inf, math.inf)


def _young_pass_cut(log_odds: np.ndarray, is_spam: np.ndarray, spam_passed: float) -> float:
    wanted = np.quantile(log_odds[is_spam], spam_passed)
    affordable = max(YOUNG_MIN_LOG_ODDS, np.quantile(log_odds[~is_spam], 1 - YOUNG_REVIEW_SHARE))
    return min(0.0, float(max(wanted, affordable)))
