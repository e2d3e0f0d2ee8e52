"""Says why Labelpond cannot be installed here, before pip fails less clearly."""

import platform
import sys

USE_DOCKER = "Run it with Docker instead, as docs/deployment.md describes."


def obstacle(python: "tuple[int, int]", macos: str, machine: str) -> "str | None":
    """`macos` is the version of macOS, or empty on another system."""
    if not (3, 11) <= python <= (3, 14):
        return "Labelpond needs Python 3.11 to 3.14. Choose one with: make PYTHON=python3.13"
    if macos and machine != "arm64":
        return (
            "ONNX Runtime and numba no longer make builds for Intel Macs, or for an Intel Python "
            f"on Apple silicon. {USE_DOCKER}"
        )
    if macos and int(macos.partition(".")[0]) < 14:
        return f"ONNX Runtime needs macOS 14 or later. {USE_DOCKER}"
    return None


if __name__ == "__main__":
    sys.exit(obstacle(sys.version_info[:2], platform.mac_ver()[0], platform.machine()))
