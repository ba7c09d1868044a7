"""The demo: real programs on a throwaway chain, whose blocks come as fast as the story needs."""
