"""Pretrained networks: in eight bits on ONNX Runtime, or through PyTorch."""

from labelpond.annotation.pretrained.texts import LOGIT_BIAS, LOGIT_SCALE, embed_texts

__all__ = ["LOGIT_BIAS", "LOGIT_SCALE", "embed_texts"]
