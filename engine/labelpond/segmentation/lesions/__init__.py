"""Lesions one by one: scoring them, measuring them, and following them between visits."""
