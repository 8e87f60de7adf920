"""Sessions without a server: our own Python, run by Pyodide in a page's worker."""
