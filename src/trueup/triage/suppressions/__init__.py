"""Accepted drift: which values are accepted, by whom, why and until when."""
