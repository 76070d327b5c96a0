"""Bring unmanaged resources under code: read them, write their blocks, and prove them."""
