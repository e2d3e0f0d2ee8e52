"""The form by which a network is uploaded."""

from django import forms
from django.core.files.uploadedfile import TemporaryUploadedFile

from labelpond.errors import InputError
from labelpond.segmentation.methods.network.description import NetworkDescription

LARGEST_DESCRIPTION_BYTES = 100_000
LARGEST_GRAPH_BYTES = 2**31 - 1  # ONNX's own limit for one file


class NetworkForm(forms.Form):
    network = forms.FileField(help_text="One ONNX file, with its weights inside.")
    description = forms.FileField(
        help_text="The JSON file that gives its contrasts, spacing, normalisation and labels."
    )

    def clean_network(self) -> TemporaryUploadedFile:
        if (file := self.cleaned_data["network"]).size > LARGEST_GRAPH_BYTES:
            raise forms.ValidationError("An ONNX file holds at most 2 GB.")
        return file

    def clean_description(self) -> NetworkDescription:
        file = self.cleaned_data["description"]
        try:
            return NetworkDescription.parse(file.read(LARGEST_DESCRIPTION_BYTES), file.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
