from django.urls import include, path

from moderation.views import candidates, dashboard, home, plane, try_text, uploads

urlpatterns = [
    path("", home.home, name="home"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("plane/", plane.plane, name="plane"),
    path("plane/<slug:slug>/", plane.plane, name="plane"),
    path("plane/<slug:slug>/preview", plane.preview, name="plane_preview"),
    path("plane/<slug:slug>/proposals", plane.proposals, name="budget_proposals"),
    path("queue/", include("moderation.views.queue")),
    path("lexicon/test/", try_text.test_box, name="test_box"),
    path("lexicon/upload/", uploads.upload, name="upload_words"),
    path("lexicon/upload/confirm", uploads.confirm, name="confirm_words"),
    path("lexicon/candidates/", candidates.candidates, name="candidates"),
    path("lexicon/candidates/decide", candidates.decide, name="decide_candidates"),
    path("lexicon/candidates/mine", candidates.mine_now, name="mine_now"),
]
