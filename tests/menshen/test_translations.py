import ast
import gettext
import re

from django.conf import settings

FOLDER = settings.LOCALE_PATHS[0] / "zh_Hans" / "LC_MESSAGES"


def test_the_chinese_catalogue_is_complete_and_compiled():
    with (FOLDER / "django.mo").open("rb") as compiled:
        chinese = gettext.GNUTranslations(compiled)
    pairs = re.findall(r'^msgid (".+")\nmsgstr (".*")$', (FOLDER / "django.po").read_text("utf-8"), re.MULTILINE)
    assert len(pairs) > 500
    for english, written in pairs:
        assert chinese.gettext(ast.literal_eval(english)) == ast.literal_eval(written)


def test_pages_follow_the_browser_and_the_api_stays_english(admin_client, api):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert "审核队列" in admin_client.get("/queue/", headers=chinese).text
    api.key.scopes = ["lexicon"]
    api.key.save()
    answers = [api.send("/api/v1/entries", {"word": "香烟"}, headers=chinese).json() for _ in range(2)]
    assert "already listed" in answers[1]["error"]["message"]
