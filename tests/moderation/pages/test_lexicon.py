import html
import re
from uuid import UUID

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lexicon.models import Entry, LexiconVersion
from lexicon.services.entries import delete_entries, save_phrase
from lexicon.services.versions import edited_snapshot
from moderation.services.decisions import decide
from tests.corpus import labelled, write_jsonl

ENTRIES = "/admin/lexicon/entry/"
FORM = {"word": "中华", "category": "tobacco", "action": "review", "enabled": "on"}


def upload(client, name, content):
    return client.post("/lexicon/upload/", {"file": SimpleUploadedFile(name, content)})


def confirm(client, preview):
    client.post(
        "/lexicon/upload/confirm", {"sealed": html.unescape(re.search('name="sealed" value="(.*?)"', preview.text)[1])}
    )


def test_an_edit_is_live_and_its_history_says_who_changed_what(admin_client, api):
    admin_client.post(f"{ENTRIES}add/", {**FORM, "requires": "烟、软包"})
    assert [api.moderate(text)["action"] for text in ("软包中华", "中华牙膏")] == ["review", "pass"]
    entry = Entry.objects.get()
    admin_client.post(f"{ENTRIES}{entry.pk}/change/", {**FORM, "action": "block", "scenes": ["mail"]})
    assert [api.moderate("软包中华", scene=scene)["action"] for scene in ("mail", "default")] == ["block", "pass"]
    history = admin_client.get(f"{ENTRIES}{entry.pk}/history/").text
    assert re.search("<td>admin</td>.*Review</del> → .*Block</ins>", history, re.DOTALL)


def test_a_list_in_the_form_splits_as_it_does_in_a_file(admin_client):
    admin_client.post(f"{ENTRIES}add/", {**FORM, "requires": "烟；软包;硬盒\t整条，soft pack"})
    assert Entry.objects.get().requires.split("\n") == ["烟", "软包", "硬盒", "整条", "soft pack"]


@pytest.mark.parametrize(("word", "problem"), [("中華", "already listed"), ("\u200b", "empty")])
def test_a_bad_word_stays_in_the_form(admin_client, list_word, word, problem):
    list_word("中华")
    assert problem in admin_client.post(f"{ENTRIES}add/", {**FORM, "word": word}).text
    assert Entry.objects.count() == 1


def test_search_filters_and_a_bulk_action(admin_client, list_word):
    chosen = [list_word("赌博", scenes="mail").pk, list_word("赌球").pk]
    list_word("香烟")

    def listed(**query):
        return sorted(entry.word for entry in admin_client.get(ENTRIES, query).context["cl"].result_list)

    assert (listed(q="賭"), listed(scene="mail")) == (["赌博", "赌球"], ["赌博"])
    admin_client.post(ENTRIES, {"action": "set_action_block", "_selected_action": chosen})
    assert (listed(action__exact="block"), LexiconVersion.objects.count()) == (["赌博", "赌球"], 4)
    admin_client.post(ENTRIES, {"action": "delete_at_once", "_selected_action": chosen})
    assert listed() == ["香烟"]


def test_a_version_shows_its_diff_and_rolls_back(admin_client, list_word):
    list_word("香烟")
    list_word("赌博")
    diff = admin_client.get("/admin/lexicon/lexiconversion/2/change/").text
    assert ("赌博" in diff, "香烟" in diff) == (True, False)
    admin_client.post("/admin/lexicon/lexiconversion/1/roll-back")
    assert Entry.objects.get().word == "香烟"


def test_a_version_shows_what_it_changed_or_how_it_differs_from_any_other(admin_client, list_word):
    list_word("香烟")
    list_word("香烟", "block")
    save_phrase("禁售香烟", author=None)
    delete_entries(Entry.objects.all(), author=None)

    def shown(number, since=""):
        page = admin_client.get(f"/admin/lexicon/lexiconversion/{number}/change/", {"since": since})
        return [(row.word, row.event) for row in page.context["rows"]]

    changes = [("香烟", "Added"), ("香烟", "Changed"), ("禁售香烟", "Allowed"), ("香烟", "Deleted")]
    assert [shown(number) for number in (1, 2, 3, 4)] == [[change] for change in changes]
    assert shown(3, since=1) == changes[1:3]
    assert shown(1, since=4) == [("香烟", "Added"), ("禁售香烟", "No longer allowed")]
    LexiconVersion.objects.filter(pk=1).update(data=b"damaged")
    assert "cannot be read" in admin_client.get("/admin/lexicon/lexiconversion/3/change/?since=1").text


def test_an_upload_is_previewed_with_its_backtest_before_anything_changes(admin_client, command, tmp_path):
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", labelled(50, 50)))
    preview = upload(admin_client, "词库.txt", "彩金、图书馆".encode("gbk"))
    assert '<mark class="hit">图书馆</mark>' in preview.text
    assert not Entry.objects.exists()
    confirm(admin_client, preview)
    assert dict(Entry.objects.values_list("word", "action")) == {"彩金": "review", "图书馆": "observe"}
    assert "too much ham" in admin_client.post(f"{ENTRIES}backtest", {**FORM, "word": "公园"}).text


def test_a_bad_upload_names_its_line(admin_client):
    assert "line 3" in upload(admin_client, "w.csv", "word,action\n香烟,block\n赌博,maybe\n".encode()).text


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_export_uploads_to_the_same_lexicon(admin_client, list_word, file_format):
    list_word("=1+1", note="@home", exact=True)
    list_word("+V", "block", requires="a,b\n烟", scenes="mail", enabled=False)
    before = edited_snapshot()
    exported = admin_client.get(f"{ENTRIES}export.{file_format}").content
    delete_entries(Entry.objects.all(), author=None)
    confirm(admin_client, upload(admin_client, f"lexicon.{file_format}", exported))
    assert edited_snapshot() == before


def test_an_export_with_a_bad_filter_is_refused(admin_client):
    assert admin_client.get(f"{ENTRIES}export.csv?enabled__exact=x").status_code == 400


def test_a_note_typed_on_two_lines_uploads_unchanged(admin_client):
    admin_client.post(f"{ENTRIES}add/", {**FORM, "note": "one\r\ntwo"})
    preview = upload(admin_client, "lexicon.csv", admin_client.get(f"{ENTRIES}export.csv").content)
    assert preview.context["checked"].plan.unchanged == 1


def test_the_test_box_says_why_a_near_hit_was_dropped(admin_client, list_word):
    for word in ("香烟", "基吧", "黄片"):
        list_word(word)
    list_word("客服", scenes="mail")
    save_phrase("三黄片", author=None)
    page = admin_client.post(
        "/lexicon/test/", {"text": "<b>香*烟，去吃肯德基吧，三黄片，客服", "scene": "default"}
    ).text
    assert '&lt;b&gt;<mark class="hit">香*烟</mark>' in page
    assert all(reason in page for reason in ("across a word boundary", "allowed phrase: 三黄片", "other scenes"))


def test_an_entry_shows_its_hits_and_how_many_were_overturned(admin_client, api, list_word):
    list_word("香烟")
    for number, action in enumerate(["pass", "block", "block", "block", None]):
        sent = api.moderate(f"香烟{number}，还是香烟")
        if action:
            decide(UUID(sent["id"]), action, reviewer=None)
    page = admin_client.get(ENTRIES)
    assert (page.context["cl"].result_list[0].hits, "1 / 4 (25%)" in page.text) == (5, True)


def test_an_upload_in_the_browser(transactional_db, live_server, admin_client, page):
    page.context.add_cookies(
        [{"name": "sessionid", "value": admin_client.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/lexicon/upload/")
    page.set_input_files("[name=file]", {"name": "词库.txt", "mimeType": "text/plain", "buffer": "彩金|返水".encode()})
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    page.get_by_text("Words added: 2").wait_for()
    assert Entry.objects.count() == 2
