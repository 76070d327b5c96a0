"""The lab and the guided demo."""
