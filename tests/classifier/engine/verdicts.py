from classifier.engine import ACTIONS, Budget


def actions(model, texts, **budget):
    return [ACTIONS[action] for action in model.score(texts, model.thresholds(Budget(**budget))).action]
