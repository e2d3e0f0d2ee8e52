from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "labelpond_web.results"

    def ready(self) -> None:
        from labelpond_web.datasets.patients import patient_deleted
        from labelpond_web.results.segmentation.erasure import on_patient_deleted

        patient_deleted.connect(on_patient_deleted)
