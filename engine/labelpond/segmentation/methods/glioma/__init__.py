"""Dividing a tumour into oedema, core and enhancing tumour without training."""
