from django.apps import AppConfig


class WatchingConfig(AppConfig):
    name = "labelpond_web.watching"

    def ready(self) -> None:
        from labelpond_web.jobs.sweep import swept
        from labelpond_web.watching.services import queue_checks

        swept.connect(queue_checks)
