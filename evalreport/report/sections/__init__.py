"""One module for each section. `build(report)` gives its template's variables, or None if it does not apply."""
