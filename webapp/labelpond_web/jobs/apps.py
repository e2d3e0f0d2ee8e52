from django.apps import AppConfig, apps
from django.db.models.signals import post_delete
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "labelpond_web.jobs"

    def ready(self) -> None:
        from labelpond_web.jobs import releasing
        from labelpond_web.jobs.lifecycle import on_job_deleted, on_owner_deleted
        from labelpond_web.jobs.models import HasJob, Job

        autodiscover_modules("steps")
        post_delete.connect(on_job_deleted, sender=Job)
        for model in apps.get_models():
            releasing.watch(model)
            if issubclass(model, HasJob):
                post_delete.connect(on_owner_deleted, sender=model)
