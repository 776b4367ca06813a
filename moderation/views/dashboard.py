from collections import Counter

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from menshen.support.pages import needs, render_page
from moderation.models import Action, Scene
from moderation.services.dashboard import overview
from moderation.services.monitoring import troubles

DEFAULT_DAYS = 7


class PeriodForm(forms.Form):
    days = forms.TypedChoiceField(
        label=_("Period"),
        choices=[(DEFAULT_DAYS, _("7 days")), (30, _("30 days")), (1, _("Today"))],
        coerce=int,
        required=False,
        widget=forms.Select(attrs={"class": "ms-input"}),
    )
    scene = forms.ModelChoiceField(
        Scene.objects.all(),
        label=_("Scene"),
        required=False,
        empty_label=_("All scenes"),
        widget=forms.Select(attrs={"class": "ms-input"}),
    )


@needs("moderation.view_tally")
def dashboard(request: HttpRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    figures = overview(chosen.get("days") or DEFAULT_DAYS, chosen.get("scene"))
    totals = sum(figures.days.values(), Counter[str]())
    return render_page(
        request,
        "console/dashboard.html",
        _("Dashboard"),
        form=form,
        troubles=troubles(),
        figures=figures,
        scene=chosen.get("scene"),
        totals=[(action, totals[action], totals[action] / (totals.total() or 1)) for action in Action],
        days=[
            (day, [(action, counts[action]) for action in Action], counts.total())
            for day, counts in figures.days.items()
        ],
        busiest=max(counts.total() for counts in figures.days.values()),
        waiting=sum(backlog.waiting for backlog in figures.backlog),
        oldest=min((backlog.oldest for backlog in figures.backlog), default=None),
    )
