from django.urls import include, path
from django.views.generic import RedirectView

from moderation.views import candidates, try_text, uploads

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="queue"), name="home"),
    path("queue/", include("moderation.views.queue")),
    path("lexicon/test/", try_text.test_box, name="test_box"),
    path("lexicon/upload/", uploads.upload, name="upload_words"),
    path("lexicon/upload/confirm", uploads.confirm, name="confirm_words"),
    path("lexicon/candidates/", candidates.candidates, name="candidates"),
    path("lexicon/candidates/decide", candidates.decide, name="decide_candidates"),
    path("lexicon/candidates/mine", candidates.mine_now, name="mine_now"),
]
