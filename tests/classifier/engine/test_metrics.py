import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from classifier.engine.metrics import Metrics, measure
from classifier.engine.report import _draw_plane, write_report
from tests.classifier.engine.samples import samples


def test_a_worked_case():
    metrics = measure([1, 1, 0, 0, 0], [0.9, 0.2, 0.5, 0.6, 0.1], [2, 0, 1, 2, 0])
    assert metrics == Metrics(5, 2, 3, 3, 1 / 2, 1 / 3, 2 / 5, 1 / 5, 1 / 3, 1 / 2, 1 / 3)


def test_what_is_undefined_is_none():
    assert measure([], [], []) == Metrics(0, 0, 0, 0, *[None] * 7)
    only_ham = measure([0], [0.1], [0])
    assert (only_ham.accuracy, only_ham.spam_recall, only_ham.one_minus_auc) == (1, None, None)


def test_the_auc_agrees_with_scikit_learn_when_scores_tie():
    random = np.random.default_rng(0)
    is_spam, score = random.random(500) < 0.3, random.random(500).round(1)
    assert measure(is_spam, score, np.zeros(500)).one_minus_auc == pytest.approx(1 - roc_auc_score(is_spam, score))


@pytest.mark.parametrize(("spam", "ham"), [(40, 60), (0, 1)])
def test_the_report_carries_its_three_pictures(model, thresholds, tmp_path, spam, ham):
    texts, labels = samples(spam, ham, seed=1)
    scores = model.score(texts, thresholds)
    write_report(
        tmp_path / "report.html", labels, scores.score, scores.action, scores.x, scores.y, scores.z, thresholds
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png;base64,') == 3
    assert f"<th>Ham<td>{ham}<" in page


def test_the_plane_is_framed_around_its_points(thresholds):
    axes, x = Figure().subplots(), np.array([-100.0, -10_000])
    _draw_plane(axes, np.array([True, False]), x, x - 5, 0, thresholds)
    assert axes.get_xlim()[0] > 50
