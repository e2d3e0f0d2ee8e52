from django.apps import AppConfig
from django.db.models.signals import post_delete


class DatasetsConfig(AppConfig):
    name = "labelpond_web.datasets"

    def ready(self) -> None:
        from labelpond_web.datasets.importing import expiry
        from labelpond_web.datasets.models import Import, Upload
        from labelpond_web.jobs.sweep import swept

        post_delete.connect(expiry.on_import_deleted, sender=Import)
        post_delete.connect(expiry.on_upload_deleted, sender=Upload)
        swept.connect(expiry.expire)
