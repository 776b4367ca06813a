"""Pages speak in names, in the reader's language, and never in the API's codes."""

from django.conf import settings
from django.utils import translation

from lexicon.engine.files.word_cells import COLUMNS
from lexicon.models import Entry
from moderation.models import Scene
from moderation.services.decisions import decide

CHINESE = {"Accept-Language": "zh-CN"}


def test_a_verdict_is_explained_in_chinese(admin_client, admin_user, api, list_word):
    list_word("香烟", "block", "tobacco")
    Scene.objects.update(detectors={"link": "review"})
    text = "香烟 www.example.com"
    tried = admin_client.post("/lexicon/test/", {"text": text, "scene": "default"}, headers=CHINESE).text
    assert all(name in tried for name in ("<td>烟草</td>", "<td>链接</td>", "判定依据: 词库"))

    decide(api.moderate(text)["id"], "block", category="fraud", reviewer=admin_user)
    repeat = api.moderate(text)["id"]
    decide(repeat, "block", category="fraud", reviewer=admin_user)
    page = admin_client.get(f"/admin/moderation/message/{repeat}/change/", headers=CHINESE).text
    assert all(name in page for name in ("<dd>对相同文本的已有审核结论</dd>", ">链接 <span", "</span> 诈骗"))


def test_a_word_list_may_head_its_columns_as_the_form_labels_them():
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            labels = [str(Entry._meta.get_field(name).verbose_name) for name in COLUMNS.fields]
        assert tuple(COLUMNS.locate(labels)) == COLUMNS.fields


def test_pages_that_wait_for_samples_say_where_they_come_from(admin_client):
    for page in ("/admin/classifier/modelversion/", "/admin/moderation/sample/"):
        assert "import_samples" in admin_client.get(page).text
