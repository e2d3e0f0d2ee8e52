from django.apps import AppConfig
from django.db.models.signals import pre_delete


class DeletionConfig(AppConfig):
    name = "labelpond_web.deletion"

    def ready(self) -> None:
        from labelpond_web.deletion.services import bequeath_model
        from labelpond_web.runs.models import Run

        pre_delete.connect(bequeath_model, sender=Run)
