"""Read states and their locks straight from their backends, with no engine and no lock taken."""
