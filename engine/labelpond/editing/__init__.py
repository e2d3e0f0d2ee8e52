"""Correcting masks by clicks, scribbles, boxes and shape tools."""
