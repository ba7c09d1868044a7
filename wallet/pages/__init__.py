"""The wallet's pages. Keys and rules stay in Python: a page shows what it is told.

`routes` answers a page's requests, and `content` computes what it shows. `server` and `access`
carry them over HTTP for `mano ui`, and `standalone` carries them to a worker in the browser.
"""
