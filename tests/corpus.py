"""Model-labelled messages, put together from parts, for tests that need a trained model."""

import json
import random

SPAM = (
    ["尊敬的会员", "老板您好", "恭喜您", "最后三天", "独家渠道", "新人专享", "内部消息", "限时活动"],
    ["注册即送彩金", "无抵押秒到账", "充值返利翻倍", "正规票据代办", "稳赚不赔包回血", "在家兼职日赚三百"],
    ["加客服领取", "点击链接下载", "详询在线专员", "名额有限速来", "回复数字退订"],
)
HAM = (
    ["妈妈说", "我刚下班", "明天上午", "周末要是不下雨", "老师提醒", "吃完晚饭", "刚才路上", "下个星期"],
    ["一起去图书馆", "记得带上雨伞", "把作业交了", "去公园散步", "会议改到三楼", "买点青菜和豆腐"],
    ["你看行不行", "到了告诉我", "别忘了啊", "我在门口等你", "回头再聊"],
)
FILLER = "天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁律吕调阳云腾致雨露结为霜金生丽水玉出昆冈"
CLEAR_SPAM = "恭喜您，注册即送彩金，加客服领取"
CLEAR_HAM = "明天上午，一起去图书馆，我在门口等你"


def labelled(spam, ham, seed=0):
    chance = random.Random(seed)

    def text(parts):
        # The filler keeps the messages from being near-duplicates of each other.
        return "，".join([*map(chance.choice, parts), "".join(chance.choices(FILLER, k=12))])

    return [{"text": text(SPAM), "label": "spam", "category": "advert"} for _ in range(spam)] + [
        {"text": text(HAM), "label": "ham"} for _ in range(ham)
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)
