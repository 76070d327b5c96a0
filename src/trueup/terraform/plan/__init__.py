"""Read `show -json` output."""
