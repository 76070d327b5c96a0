"""Decisions, suppressions, locks and the audit trail."""
