"""Model-labelled samples in which words have been planted for the miner to find."""

import random

from lexicon.engine import Term
from lexicon.engine.mining import Listed

GAMBLING = ["百家乐", "六合彩", "时时彩", "彩金", "赌球", "赌场", "博彩", "返水", "荷官", "赌局"]
FRAUD = ["刷单", "套现", "办证", "刻章", "洗钱", "假币", "假证", "代考", "jackpot"]
LISTED = [Listed(Term(word), "gambling", "block") for word in GAMBLING]
LISTED += [Listed(Term(word), "fraud", "review") for word in FRAUD]
NEW_WORDS = {"赌神盘": GAMBLING, "秒提彩": GAMBLING, "假流水": FRAUD, "freebet": GAMBLING, "vip赌厅": GAMBLING}
ALLUSION, ALLUDED = "青菜", "博彩"

FILLER = (
    "今天 明天 朋友 我们 大家 已经 可以 时间 地方 工作 学校 电影 吃饭 回家 天气 周末 喜欢 觉得 知道 开始 "
    "晚上 老师 东西 问题 一起 马上 还是 非常 准备 附近 记得 消息 城市 孩子 音乐 公园 安排 希望 休息 出门"
)


def planted_samples(seed=0):
    """Texts and their labels."""
    rng = random.Random(seed)
    filler = FILLER.split()

    def around(*words):
        parts = [*rng.sample(filler, 4), *words]
        rng.shuffle(parts)
        return "".join(f" {part} " if part.isascii() else part for part in parts)

    spam = [around(word) for word in GAMBLING + FRAUD for _ in range(8)]
    for word, company in NEW_WORDS.items():
        spam += [around(word) for _ in range(8)]
        spam += [f"{around(word)}，{rng.choice(company[:-1])}" for _ in range(3)]
    for before, after in zip(filler[:8], filler[8:16], strict=True):
        spam += [f"{before}{word}{after}，{around()}" for word in (ALLUSION, ALLUDED)]
    ham = [around(rng.choice(filler)) for _ in range(400)]
    return spam + ham, [True] * len(spam) + [False] * len(ham)
