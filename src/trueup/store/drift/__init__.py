"""Findings, with the queries and running counts over them."""
