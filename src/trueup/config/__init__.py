"""trueup.yaml: its schema and its loader."""
