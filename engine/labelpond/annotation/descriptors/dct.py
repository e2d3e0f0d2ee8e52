"""The orthonormal 8 by 8 discrete cosine transform of JPEG and MPEG-7."""

import numpy as np

# Frequencies by positions: a block's transform is DCT @ block @ DCT.T.
DCT = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
DCT[0] /= np.sqrt(2)
