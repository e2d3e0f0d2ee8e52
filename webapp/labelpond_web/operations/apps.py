from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "labelpond_web.operations"

    def ready(self) -> None:
        from labelpond_web.jobs.sweep import swept
        from labelpond_web.operations.housekeeping import keep_house

        swept.connect(keep_house)
