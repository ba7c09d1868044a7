"""The pages as static files, with the whole wallet and its keys in the browser.

`site` puts them together from `assets` and `compiled`. `worker` and `onboarding` run only there,
under Pyodide, and `static` is the JavaScript around them.
"""
