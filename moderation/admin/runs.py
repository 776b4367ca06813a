from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.models import ModelVersion
from menshen.support.admin import ReadOnlyAdmin, viewable
from menshen.support.pages import needs, render_page
from moderation.models import Run


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "scene", "state", "done", "started_at", "said"]
    list_filter = ["kind", "state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.select_related("scene")

    def get_urls(self) -> list[URLPattern]:
        status = needs("moderation.view_run")(self.status_view)
        return [path("<int:run_id>/status", status, name="moderation_run_status"), *super().get_urls()]

    @admin.display(description=_("progress"))
    def done(self, run: Run) -> str:
        return f"{run.progress:.0%} {run.stage}"

    @admin.display(description=_("outcome"))
    def said(self, run: Run) -> str:
        return gettext(run.outcome)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        run = viewable(self, request, object_id)
        curves = run.figures.get("loss_curve", {})
        losses = [loss for curve in curves.values() for loss in curve]
        low, top = min(losses, default=0), max(losses, default=0)
        lines = {name: _polyline(curve, low, top) for name, curve in curves.items()}
        importances = sorted(run.figures.get("importances", {}).items(), key=lambda feature: -feature[1])
        has_model = ModelVersion.objects.filter(pk=run.figures.get("version")).exists()  # old ones are pruned
        curve = {"lines": lines, "low": low, "top": top}
        return render_page(
            request, "learning/run.html", str(run), run=run, has_model=has_model, importances=importances, **curve
        )

    def status_view(self, request: HttpRequest, run_id: int) -> HttpResponse:
        """What `run_status.html` polls. The page reloads when the run has ended."""
        run = viewable(self, request, str(run_id))
        if run.finished_at:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, "learning/run_status.html", {"run": run})


def _polyline(losses: list[float], low: float, top: float) -> str:
    """Points in a 100 by 100 box."""
    return " ".join(
        f"{100 * n / max(len(losses) - 1, 1):.2f},{98 - 96 * (loss - low) / (top - low or 1):.2f}"
        for n, loss in enumerate(losses)
    )
