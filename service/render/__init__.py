"""Scenes and times, for terminals and pages. The pages' scripts and styles are in `common`."""
