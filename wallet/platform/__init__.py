"""Disk, network and threads. Each part is one `play.platform.Platform`."""
