from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "labelpond_web.results"

    def ready(self) -> None:
        from labelpond_web.datasets.patients import cases_deleted, cases_going
        from labelpond_web.results.segmentation.erasure import on_cases_deleted, on_cases_going

        cases_going.connect(on_cases_going)
        cases_deleted.connect(on_cases_deleted)
