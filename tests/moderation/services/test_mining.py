from uuid import UUID

from lexicon.engine.files.word_lists import WordRow
from lexicon.models import Candidate
from lexicon.services.candidates import Amendment, approve_candidates, propose, replace_mined
from lexicon.services.imports import import_words
from moderation.models import Message, Sample, Scene
from moderation.services import nightly
from moderation.services.decisions import decide
from moderation.services.erasure import erase_messages
from moderation.services.examples import examples_of
from moderation.services.samples import add_sample, delete_samples
from tests.corpus import write_jsonl
from tests.lexicon.engine.mining.planted import LISTED, planted_samples

ADVERTS = ["中华香烟低价出", "免税中华整条发货", "中华硬盒一条三百", "要中华的私聊"]
TOOTHPASTE = ["我一直用中华牙膏", "牙膏还是中华好", "中华的牙膏打折了", "家里牙膏是中华牌", "买支中华薄荷牙膏"]


def test_decisions_alone_give_a_repair_that_separates_two_senses(api, list_word, command):
    list_word("中华")
    for texts, action in ((ADVERTS, "block"), (TOOTHPASTE, "pass")):
        for text in texts:
            decide(UUID(api.moderate(text)["id"]), action, reviewer=None)
    waiting = replace_mined([Candidate(kind="word", word="彩金", probability=0.1)])
    command("mine")

    best, *others = Candidate.objects.all()
    assert (best.kind, best.word, best.target) == ("unless", "牙膏", "中华")
    assert waiting[0] in others
    approve_candidates({best.pk: Amendment()}, reviewer=None)
    assert [bool(api.moderate(text)["hits"]) for text in ("中华两条包邮", "这牙膏是中华的")] == [True, False]


def test_samples_vote_for_a_category_by_the_name_that_pages_show(command, tmp_path):
    rows = [
        {"text": text, "label": "spam" if is_spam else "ham", "category": "Adult services" * ("赌神盘" in text)}
        for text, is_spam in zip(*planted_samples(), strict=True)
    ]
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", rows))
    words = [WordRow("裸聊", "adult"), *(WordRow(entry.term.word, entry.category) for entry in LISTED)]
    import_words(words, (), source="", author=None)
    command("mine")
    assert Candidate.objects.get(word="赌神盘").category == "adult"


def test_a_pending_candidate_goes_with_the_last_text_that_it_quotes(api, admin_user):
    scene = Scene.objects.get(slug="default")
    gone, stays = (add_sample(text, "spam", "", scene, client_id=None).pk for text in ("找张三丰", "送彩金"))
    examples = {"张三丰": [gone], "彩金": [gone, stays]}
    replace_mined([Candidate(kind="word", word=w, probability=0.9, example_samples=ids) for w, ids in examples.items()])
    ids = {word: UUID(api.moderate(f"我住在{word}")["id"]) for word in ("幸福路八号", "赌场")}
    for word, message_id in ids.items():
        propose("word", word, message_id=message_id.hex, author=admin_user)

    delete_samples(Sample.objects.filter(pk=gone))
    erase_messages(Message.objects.filter(pk=ids["幸福路八号"]))
    nightly.perform_runs()
    assert {candidate.word for candidate in Candidate.objects.all()} == {"彩金", "赌场"}


def test_an_undecided_message_is_not_called_spam_under_an_allowed_phrase(api, admin_user):
    message_id = UUID(api.moderate("中华牙膏")["id"])
    [examples] = examples_of([propose("allow", "中华牙膏", message_id=message_id.hex, author=admin_user)])
    assert (len(examples.spam_examples), len(examples.ham_examples)) == (0, 1)
