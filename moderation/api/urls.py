from django.urls import path, re_path

from moderation.api import dify, errors, feedback, lexicon, messages, openai, samples

urlpatterns = [
    path("api/v1/moderate", messages.ModerateView.as_view()),
    path("api/v1/moderate/batch", messages.BatchView.as_view()),
    path("api/v1/messages", messages.MessagesView.as_view()),
    path("api/v1/messages/<str:message_id>", messages.MessageView.as_view()),
    path("api/v1/messages/<str:message_id>/feedback", feedback.FeedbackView.as_view()),
    path("api/v1/messages/<str:message_id>/reports", feedback.ReportsView.as_view()),
    path("api/v1/decisions", feedback.DecisionsView.as_view()),
    path("api/v1/erasures", messages.ErasuresView.as_view()),
    path("api/v1/entries", lexicon.EntriesView.as_view()),
    path("api/v1/entries/<int:entry_id>", lexicon.EntryView.as_view()),
    path("api/v1/candidates", lexicon.CandidatesView.as_view()),
    path("api/v1/candidates/<int:candidate_id>/approve", lexicon.ApprovalView.as_view()),
    path("api/v1/candidates/<int:candidate_id>/reject", lexicon.RejectionView.as_view()),
    path("api/v1/samples", samples.SamplesView.as_view()),
    path("api/v1/samples/<int:sample_id>", samples.SampleView.as_view()),
    path("api/v1/dify", dify.DifyView.as_view()),
    path("v1/moderations", openai.ModerationsView.as_view()),
    re_path("^(?:api/)?v1/", errors.no_such_route, name="unknown"),
]
