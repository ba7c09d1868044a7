"""In a page's worker, under Pyodide. It can be imported nowhere else."""
