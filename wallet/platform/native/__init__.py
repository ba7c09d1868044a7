"""Under an operating system: a folder, sockets and threads."""
