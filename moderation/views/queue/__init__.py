"""The review queue: one page, which fetches each item as it decides the last."""

from django.urls import path

from moderation.views.queue import actions, page

urlpatterns = [
    path("", page.queue, name="queue"),
    path("next", actions.take_next, name="queue_next"),
    path("decide", actions.decide, name="queue_decide"),
    path("undo", actions.undo, name="queue_undo"),
    path("renew", actions.renew, name="queue_renew"),
    path("leave", actions.leave, name="queue_leave"),
    path("propose", actions.propose, name="queue_propose"),
]
