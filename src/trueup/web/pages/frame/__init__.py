"""What every page shares: layout, forms, sessions and signing in."""
