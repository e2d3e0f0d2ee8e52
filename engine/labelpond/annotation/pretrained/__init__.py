"""DINOv2 and SigLIP on ONNX Runtime, in eight bits."""

from labelpond.annotation.pretrained.texts import LOGIT_BIAS, LOGIT_SCALE, embed_texts

__all__ = ["LOGIT_BIAS", "LOGIT_SCALE", "embed_texts"]
