"""Code edits that adopt, import or exempt drift. A plan proves each before it is offered."""
