"""The LGDNBF plane, and what other budgets would cost before they are applied."""

from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from menshen.support.pages import needs, render_page, signed_in
from moderation.engine.forecast import forecast, propose_budgets
from moderation.engine.plane import draw_plane
from moderation.models import DEFAULT_SCENE, Scene
from moderation.services.planning import recent_traffic
from moderation.services.scenes import served_scene

BUDGET_FIELDS = ["ham_blocked_percent", "spam_passed_percent", "rfs", "rfh", "minimum_risk"]


class BudgetForm(forms.ModelForm):
    messages = forms.IntegerField(label=_("Messages a day"), min_value=1, max_value=10**10, required=False)
    spam_percent = forms.FloatField(label=_("Spam among them (%)"), min_value=0, max_value=100, required=False)

    class Meta:
        model = Scene
        fields = BUDGET_FIELDS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if isinstance(field.widget, forms.NumberInput):
                field.widget.attrs["class"] = "ms-input"


class CapacityForm(forms.ModelForm):
    class Meta:
        model = Scene
        fields = [*BUDGET_FIELDS, "audit_percent", "daily_capacity"]


@needs("moderation.view_scene")
def plane(request: HttpRequest, slug: str = DEFAULT_SCENE) -> HttpResponse:
    scene = get_object_or_404(Scene, slug=slug)
    form = BudgetForm(request.POST or None, instance=Scene.objects.get(slug=slug))
    if request.method == "POST":
        if not signed_in(request).has_perm("moderation.change_scene"):
            raise PermissionDenied
        if form.is_valid():
            form.instance.save(update_fields=BUDGET_FIELDS)
            changed = [str(form[name].label) for name in form.changed_data if name in BUDGET_FIELDS]
            LogEntry.objects.log_actions(
                signed_in(request).pk, Scene.objects.filter(slug=slug), CHANGE, [{"changed": {"fields": changed}}]
            )
            messages.success(request, _("The budgets are applied."))
            return redirect("plane", slug)
    context = _comparison(scene, scene, {})
    return render_page(
        request, "console/plane.html", _("LGDNBF plane"), form=form, scenes=Scene.objects.all(), **context
    )


@needs("moderation.view_scene")
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    """The plane and the costs under the budgets in the query. Changes nothing."""
    scene = get_object_or_404(Scene, slug=slug)
    form = BudgetForm(request.GET, instance=Scene.objects.get(slug=slug))
    if not form.is_valid():
        return render(request, "console/form_errors.html", {"form": form})
    return render(request, "console/plane_preview.html", _comparison(scene, form.instance, form.cleaned_data))


@needs("moderation.view_scene")
def proposals(request: HttpRequest, slug: str) -> HttpResponse:
    """What the scene's form would cost as it is filled in, and the budgets that fit its capacity."""
    form = CapacityForm(request.GET, instance=get_object_or_404(Scene, slug=slug))
    if not form.is_valid():
        return render(request, "console/form_errors.html", {"form": form})
    scene, context = form.instance, {}
    if scorer := served_scene(slug).scorer:
        ground = recent_traffic(scene, scorer)
        cost_of = partial(forecast, scorer.model, traffic=ground.traffic, borrowed=scorer.borrowed)
        proposed = propose_budgets(scene.budget, scene.daily_capacity, cost_of) if scene.daily_capacity else []
        context = {"scorer": scorer, "ground": ground, "after": cost_of(scene.budget), "proposals": proposed}
    return render(request, "console/proposals.html", {"scene": scene, **context})


def _comparison(scene: Scene, changed: Scene, assumed: dict[str, Any]) -> dict[str, Any]:
    if not (scorer := served_scene(scene.slug).scorer):
        return {"scene": scene}
    ground = recent_traffic(scene, scorer)
    traffic = replace(ground.traffic, messages=assumed.get("messages") or ground.traffic.messages)
    if (spam_percent := assumed.get("spam_percent")) is not None:
        traffic = replace(traffic, spam_share=spam_percent / 100)
    before, after = (
        forecast(scorer.model, each.budget, traffic, borrowed=scorer.borrowed) for each in (scene, changed)
    )
    return {
        "scene": scene,
        "scorer": scorer,
        "ground": ground,
        "before": before,
        "after": after,
        "drawings": draw_plane(scorer.model, after.thresholds),
    }
