import ast
import gettext
import re
import shutil
import subprocess
import sys

from django.conf import settings

from tests.conftest import need_program
from tests.installation import ROOT

FOLDER = settings.LOCALE_PATHS[0] / "zh_Hans" / "LC_MESSAGES"


def test_the_chinese_catalogue_is_complete_and_compiled():
    with (FOLDER / "django.mo").open("rb") as compiled:
        chinese = gettext.GNUTranslations(compiled)
    pairs = re.findall(r'^msgid (".+")\nmsgstr (".*")$', (FOLDER / "django.po").read_text("utf-8"), re.MULTILINE)
    assert len(pairs) > 500
    for english, written in pairs:
        assert chinese.gettext(ast.literal_eval(english)) == ast.literal_eval(written)


def test_the_catalogue_has_every_string_of_the_source(tmp_path):
    need_program("xgettext")
    for folder in ("menshen", "lexicon", "classifier", "moderation", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-m", "menshen", "makemessages", "--locale=zh_Hans", "--no-wrap"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    fresh = (tmp_path / FOLDER.relative_to(ROOT) / "django.po").read_text("utf-8")
    kept = (FOLDER / "django.po").read_text("utf-8")
    assert [line for line in re.findall('^msgid ".+"$', fresh, re.MULTILINE) if line not in kept] == []


def test_pages_follow_the_browser_and_the_api_stays_english(admin_client, api):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert "审核队列" in admin_client.get("/queue/", headers=chinese).text
    api.key.scopes = ["lexicon"]
    api.key.save()
    answers = [api.send("/api/v1/entries", {"word": "香烟"}, headers=chinese).json() for _ in range(2)]
    assert "already listed" in answers[1]["error"]["message"]
