"""Model-labelled messages: a salad of common words, with a few of each label's own."""

import random

SPAM_WORDS = ["赌博", "发票", "贷款", "红包", "注册", "优惠", "充值", "返利", "兼职", "刷单", "彩票", "提现"]
HAM_WORDS = ["开会", "吃饭", "天气", "作业", "妈妈", "电影", "下班", "周末", "医院", "朋友", "睡觉", "散步"]
FILLERS = [chr(point) + chr(point + 1) for point in range(0x7F00, 0x8000, 2)]


def message(chance, is_spam, stray=0.0):
    own = [chance.choice(SPAM_WORDS if is_spam != (chance.random() < stray) else HAM_WORDS) for _ in range(3)]
    words = own + chance.choices(FILLERS, k=5)
    chance.shuffle(words)
    return "".join(words)


def samples(spam, ham, *, seed=0, stray=0.0):
    """`stray` is the chance that a word comes from the other label."""
    chance = random.Random(seed)
    labels = [True] * spam + [False] * ham
    return [message(chance, label, stray) for label in labels], labels


def odd_texts(count, seed=0):
    chance = random.Random(seed)
    pieces = [*SPAM_WORDS, *"aZ9 \n\0\u200b\ud800，é🐴賭\U0010ffff", "贝者", "fa piao", "xian" * 9, "hb", "  "]
    return ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(count)]
