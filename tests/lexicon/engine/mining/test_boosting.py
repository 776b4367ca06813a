import numpy as np
import pytest

from lexicon.engine.mining.boosting import Model, fit_out_of_fold


def test_the_settings_give_the_worked_case():
    """Five rows, two positive, and a split that isolates one positive."""
    table, labels, weights = np.array([[1], [0], [0], [0], [0]]), np.array([1, 1, 0, 0, 0]), np.ones(5)
    # The worked case starts from a constant, so the split is too slight for the linear start to learn from.
    model = Model(table / 10_000, labels, weights, {"lambda": 0, "min_child_weight": 0})
    start = model.training_rows.get_base_margin()
    model.add_tree()
    leaves = (model.booster.predict(model.training_rows, output_margin=True) - start) / 0.1

    assert start == pytest.approx([-0.405] * 5, abs=1e-3)
    assert leaves == pytest.approx([2.5, -0.625, -0.625, -0.625, -0.625], abs=1e-3)
    assert model.booster.predict(model.training_rows)[0] == pytest.approx(0.461, abs=1e-3)


def test_scores_are_out_of_fold():
    rng = np.random.default_rng(0)
    labels = rng.random(600) < 0.3
    noise = {f"noise{number}": rng.normal(size=600) for number in range(40)}
    assert fit_out_of_fold(noise, labels, np.ones(600), {}).auc == pytest.approx(0.5, abs=0.08)

    fit = fit_out_of_fold({**noise, "signal": labels + rng.normal(0, 0.4, 600)}, labels, np.ones(600), {})
    assert fit.auc > 0.9
    assert next(iter(fit.importances)) == "signal"
    assert fit.trees == np.argmin(fit.loss_curve["held_out"]) + 1


def test_sure_negatives_lower_the_scores_of_rows_like_them():
    rng = np.random.default_rng(0)
    trait = rng.random(600) < 0.3
    labels = rng.random(600) < np.where(trait, 0.5, 0.1)
    rejected = trait & ~labels & (rng.random(600) < 0.5)
    before, after = (
        fit_out_of_fold({"trait": trait}, labels, np.where(rejected, weight, 1.0), {}).scores for weight in (1, 20)
    )
    others = trait & ~labels & ~rejected
    assert after[others].mean() < before[others].mean() - 0.1
