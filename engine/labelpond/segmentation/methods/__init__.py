"""The segmentation methods; `presets` names them."""
