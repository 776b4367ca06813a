from django.urls import path
from django.views.generic import RedirectView

from moderation.views import candidates, queue, try_text, uploads

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="queue"), name="home"),
    path("queue/", queue.queue, name="queue"),
    path("queue/<uuid:message_id>/decide", queue.decide, name="decide"),
    path("lexicon/test/", try_text.test_box, name="test_box"),
    path("lexicon/upload/", uploads.upload, name="upload_words"),
    path("lexicon/upload/confirm", uploads.confirm, name="confirm_words"),
    path("lexicon/candidates/", candidates.candidates, name="candidates"),
    path("lexicon/candidates/decide", candidates.decide, name="decide_candidates"),
    path("lexicon/candidates/mine", candidates.mine_now, name="mine_now"),
]
