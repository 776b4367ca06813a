"""Model versions. Their thresholds follow from a scene's budgets, so `moderation` registers the page."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from classifier.models import Activation, ModelVersion
from classifier.services import activate_model, active_versions, load_model
from menshen.support.admin import ReadOnlyAdmin, viewable
from menshen.support.errors import Refusal
from menshen.support.pages import needs, paginate, render_page, signed_in
from moderation.models import Run, Scene
from moderation.services.runs import request_run
from moderation.services.scenes import served_scene


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        return ModelVersion.objects.defer("data")

    def get_urls(self) -> list[URLPattern]:
        activate = needs("classifier.add_activation")(require_POST(self.activate_view))
        train = needs("classifier.add_modelversion")(require_POST(self.train_view))
        return [
            path("<int:number>/activate", activate, name="classifier_activate"),
            path("train/<slug:scene>", train, name="classifier_train"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return needs("classifier.view_modelversion")(self._list)(request)

    def _list(self, request: HttpRequest) -> HttpResponse:
        live = {scene: number for scene, (number, _) in active_versions().items()}
        runs = Run.objects.filter(kind=Run.Kind.TRAINING)
        scenes = [(scene, live.get(scene.slug), runs.filter(scene=scene).first()) for scene in Scene.objects.all()]
        page = paginate(request, self.get_queryset(request), 50)
        return render_page(request, "learning/models.html", _("Models"), scenes=scenes, page=page, live=live.values())

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        version = viewable(self, request, object_id)
        scene, thresholds = Scene.objects.get(slug=version.scene), None
        serving = served_scene(scene.slug).scorer
        try:
            if serving and serving.version == version.pk:  # a second copy of a large model would take 100 MB
                thresholds = serving.thresholds
            else:
                thresholds = load_model(version).thresholds(scene.budget)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return render_page(
            request,
            "learning/model.html",
            _("Model %(version)s") % {"version": version},
            version=version,
            scene=scene,
            thresholds=thresholds,
            live=[number for number, _ in active_versions().values()],
            activations=Activation.objects.filter(version=version).select_related("author"),
        )

    def activate_view(self, request: HttpRequest, number: int) -> HttpResponse:
        version = get_object_or_404(ModelVersion, pk=number)
        try:
            activate_model(version, author=signed_in(request))
            messages.success(request, _("Model %(version)s is now live.") % {"version": version})
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:classifier_modelversion_changelist")

    def train_view(self, request: HttpRequest, scene: str) -> HttpResponse:
        request_run(Run.Kind.TRAINING, get_object_or_404(Scene, slug=scene).slug, user=signed_in(request))
        return redirect("admin:classifier_modelversion_changelist")
