"""How headers, keywords, words and lists are spelled in the cells of a word list."""

import re
from functools import cache
from operator import itemgetter

from lexicon.engine.files.columns import Columns

LIST_SEPARATORS = ",，、|;；\t\n"
WORD_SEPARATORS = "、|\n"  # in a word's own cell, a comma may be part of a phrase
NOTHING = "—"  # an empty list or note; a blank cell says nothing at all

ACTIONS = {
    spelling: action
    for action, spellings in {
        "observe": "observe 观察 觀察 记录 記錄 仅记录 僅記錄 监控 監控",
        "mask": "mask 打码 打碼 掩码 掩碼 遮盖 遮蓋 遮罩 替换 替換 脱敏 脫敏",
        "review": "review 审核 審核 人工审核 人工審核 人审 送审 送審 待审 待審 复审 複審 复核",
        "block": "block reject deny ban 拦截 攔截 屏蔽 禁止 拒绝 拒絕 阻止 封禁 封鎖",
    }.items()
    for spelling in spellings.split()
}
SWITCHES = dict.fromkeys(["true", "yes", "y", "on", "1", "是", "真", "开", "開", "启用", "啟用", "✓", "√"], True)
SWITCHES |= dict.fromkeys(["false", "no", "n", "off", "0", "否", "假", "关", "關", "停用", "禁用", "✗", "×"], False)
COLUMNS = Columns(
    {
        "word": "words keyword keywords term terms phrase sensitiveword badword 词 詞 词语 詞語 词条 詞條 词汇 詞彙 "
        "单词 敏感词 敏感詞 敏感词汇 关键词 關鍵詞 关键字 關鍵字 违禁词 違禁詞 屏蔽词 屏蔽詞 过滤词 text 内容 內容",
        "category": "categories type class 分类 分類 类别 類別 类型 類型 类目 敏感词分类 敏感词类型",
        "action": "actions 动作 動作 处理 處理 处理方式 處理方式 处理动作 处置 處置 处置方式 操作",
        "requires": "require required 需要 必须包含 必須包含 同时出现 同時出現 需同时出现 共现词 必现词",
        "unless": "except 除非 排除 排除词 排除詞 例外 例外词",
        "variants": "variant aliases 变体 變體 变体词 变形词 别名 別名",
        "scenes": "scene 场景 場景 适用场景 適用場景",
        "exact": "exactmatch exactonly 精确 精確 精确匹配 精確匹配 仅精确匹配",
        "enabled": "enable active 启用 啟用 是否启用 是否啟用",
        "note": "notes comment comments remark remarks 备注 備註 说明 說明",
    },
    keywords=ACTIONS,
)

_SPECIAL = re.escape(f"\\{LIST_SEPARATORS}{NOTHING}#`{{")
_ESCAPED = re.compile(rf"\\([{_SPECIAL}])")
# What a spreadsheet would run as a formula or round as a number, behind any apostrophes that already guard it.
_UNSAFE = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r]|0[0-9]+$|[0-9]{12,}$)")


def split(text: str, separators: str) -> list[str]:
    """The pieces between separators that no backslash protects, still escaped."""
    return [piece.strip() for piece in _piece(separators).findall(text + " \n")]


@cache
def _piece(separators: str) -> re.Pattern[str]:
    return re.compile(rf"((?:\\[{_SPECIAL}]|[^{separators}\n])*+)[{separators}\n]")


def read_items(text: str, separators: str) -> tuple[str, ...]:
    return tuple(_ESCAPED.sub(itemgetter(1), piece) for piece in split(text, separators) if piece)


def escape(item: str, separators: str) -> str:
    return re.sub(rf"[\\{separators}]|^(?:{NOTHING}$|# |```|{{)", r"\\\g<0>", item)


def guard(cell: str) -> str:
    """A CSV cell that a spreadsheet keeps as text."""
    return f"'{cell}" if _UNSAFE.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _UNSAFE.match(cell) else cell
