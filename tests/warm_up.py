"""Builds the lookup tables and compiles the kernels once. Otherwise each parallel test process would do it."""

from classifier.engine import Budget, Model
from classifier.engine.training import train
from lexicon.engine import Matcher, Term
from lexicon.engine.cache import use_cache_folder
from tests.classifier.engine.samples import samples
from tests.settings import SHARED_CACHE

if __name__ == "__main__":
    use_cache_folder(SHARED_CACHE)
    matcher = Matcher([Term("香烟")])
    matcher.find("香yan")
    matcher.explain("五香烟熏鸭")
    texts, labels = samples(200, 300, stray=0.15)
    model = Model.from_bytes(train(texts, labels).to_bytes())
    model.score(texts, model.thresholds(Budget()))
    model.clues(texts[0])
