"""Targets, their scan state, and which of them holds each resource."""
