"""A small ext4 disk in a file, which can fill up and lose its power. Mounting it needs root."""

import os
import subprocess
import time

SIZE_BYTES = 600 * 10**6


class SmallDisk:
    def __init__(self, image, mount_point):
        self.image, self.mount_point = image, mount_point

    @classmethod
    def mounted(cls, image, mount_point):
        """Return a new disk, or None where one cannot be mounted."""
        if os.geteuid() != 0:
            return None
        disk = cls(image, mount_point)
        image.touch()
        os.truncate(image, SIZE_BYTES)
        try:
            subprocess.check_call(["mkfs.ext4", "-q", "-m", "0", "-N", "100000", image])
            disk.mount()
        except (OSError, subprocess.CalledProcessError):
            return None
        return disk

    def mount(self):
        # The journal is committed only when a program asks, and renames flush nothing.
        options = "loop,commit=3600,noauto_da_alloc,noinit_itable"
        subprocess.check_call(["mount", "-o", options, self.image, self.mount_point])

    def unmount(self):
        deadline = time.monotonic() + 30
        while subprocess.call(["umount", self.mount_point], stderr=subprocess.DEVNULL):
            assert time.monotonic() < deadline, f"{self.mount_point} stays busy."
            time.sleep(0.1)

    def lose_power(self):
        """Keep only what has reached the image. What the kernel still held in memory is lost."""
        canary, survivor = self.mount_point / "unsynced", self.image.with_suffix(".cut")
        canary.write_text("This is never synced.")
        subprocess.check_call(["cp", "--sparse=always", self.image, survivor])
        self.unmount()
        survivor.replace(self.image)
        self.mount()
        assert not (canary.exists() and canary.read_text()), "The cut lost nothing."
