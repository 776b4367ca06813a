"""Labels as people write them, and the columns of a table of samples."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

from lexicon.engine.files.columns import Columns, is_blank, plain
from lexicon.engine.files.errors import InputError
from lexicon.engine.files.tables import Fields, Grid, name_cells

Label = Literal["spam", "ham"]

_SPAM = "spam junk bad block 垃圾 垃圾短信 垃圾邮件 垃圾郵件 垃圾信息 垃圾消息 垃圾簡訊 违规 違規"
_HAM = (
    "ham normal good ok clean legit pass notspam nonspam "
    "正常 正常短信 正常邮件 正常郵件 正常信息 正常消息 正常簡訊 非垃圾 合规"
)
_SPELLINGS: dict[Label, str] = {"spam": f"{_SPAM} 1 1.0 true yes y 是 真", "ham": f"{_HAM} 0 0.0 false no n 否 假"}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}

COLUMNS = Columns(
    {
        "text": "message content body sms msg comment sentence messages texts messagetext smstext v2 "
        "文本 内容 內容 正文 短信 短信内容 簡訊 消息 消息内容 訊息 文本内容 邮件内容 评论 评论内容",
        "label": "labels isspam class target v1 标签 標籤 标注 標註 标记 是否垃圾",
        "category": "type 分类 分類 类别 類別 类型 類型",
    },
    keywords=_LABELS,
)


def parse_label(value: object) -> Label | None:
    return (isinstance(value, str) and _LABELS.get(value)) or _LABELS.get(plain(value))


def samples_without_header(grid: Grid) -> Iterator[Fields]:
    """Texts alone, or a text and a label in either order, as the first row shows."""
    if (first := next(grid.rows, None)) is None:
        return iter(())
    number, cells = first
    rows = chain([first], grid.rows)
    if grid.kind == "text":
        # Only the tab next to the label parts columns: the text may hold more.
        if "\t" in cells[0] and parse_label(cells[0].partition("\t")[0]):
            return name_cells(grid.name, ((n, line.split("\t", 1)) for n, (line,) in rows), {"label": 0, "text": 1}, 2)
        if "\t" in cells[0] and parse_label(cells[0].rpartition("\t")[2]):
            return name_cells(grid.name, ((n, line.rsplit("\t", 1)) for n, (line,) in rows), {"text": 0, "label": 1}, 2)
        return ((f"{grid.name}, line {n}", {"text": line}) for n, (line,) in rows)

    used = [index for index, cell in enumerate(cells) if not is_blank(cell)]
    labels = [index for index in used if parse_label(cells[index])]
    if len(used) == 1:
        return name_cells(grid.name, rows, {"text": used[0]}, used[0] + 1)
    if len(used) == 2 and labels:
        used.remove(labels[0])
        return name_cells(grid.name, rows, {"label": labels[0], "text": used[0]}, max(*used, labels[0]) + 1)
    raise InputError(
        f"{grid.name}, line {number}: cannot tell which column holds the text; "
        "add a header such as text,label, or name the file .txt if each line is one text"
    )
