"""Engines and their code: all I/O with infrastructure-as-code tools."""
