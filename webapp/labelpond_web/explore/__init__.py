"""Knowing a photo dataset: its concepts, duplicates and look-alikes."""
