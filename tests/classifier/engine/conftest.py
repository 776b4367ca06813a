import pytest

from classifier.engine import Budget
from classifier.engine.training import train
from tests.classifier.engine.samples import samples


@pytest.fixture(scope="session")
def model():
    """Its labels overlap, and it has the ham to block at the default budget."""
    return train(*samples(2000, 4000, stray=0.15))


@pytest.fixture(scope="session")
def thresholds(model):
    return model.thresholds(Budget())
