"""The annotators; `presets` names them."""
