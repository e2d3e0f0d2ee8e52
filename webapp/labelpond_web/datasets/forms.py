from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from labelpond.limits import limits
from labelpond_web.datasets.models import Kind


class UploadForm(forms.Form):
    archive = forms.FileField(label="Zip file", widget=forms.FileInput({"accept": ".zip"}))
    kind = forms.ChoiceField(
        label="It holds", choices=[(Kind.PHOTOS, "Photos"), (Kind.SCANS, "Brain MRI")]
    )
    name = forms.CharField(max_length=120, required=False, help_text="By default, the file's name.")
    test_share = forms.FloatField(
        min_value=0,
        max_value=0.9,
        initial=0.2,
        help_text="Held out for testing when the photos come with one table and no split.",
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=0)

    def clean_archive(self) -> UploadedFile:
        archive = self.cleaned_data["archive"]
        if archive.size > limits().upload_bytes:
            raise forms.ValidationError(f"The limit is {filesizeformat(limits().upload_bytes)}.")
        return archive
