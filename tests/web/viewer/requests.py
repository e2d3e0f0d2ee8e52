"""What the viewer's scripts send and receive."""

import gzip
import io
import json
import zlib

import numpy as np


def fetch(client, url):
    response = client.get(url)
    header = json.loads(response["X-Layer"])
    voxels = np.frombuffer(gzip.decompress(response.content), "<u2")
    return voxels.reshape(header["shape"], order="F").copy(), header


def parts(mask, use=None):
    """A form with the mask, as one run for each voxel."""
    runs = np.stack([np.ones(mask.size), mask.ravel("F")], 1).astype("<u4")
    return {
        "mask": io.BytesIO(zlib.compress(runs.tobytes(), 1)),
        "use": io.BytesIO(json.dumps(use).encode()),
    }
