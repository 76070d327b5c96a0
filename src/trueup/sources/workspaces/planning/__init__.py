"""Plan one workspace, and turn its plans into findings, claims and proof."""
