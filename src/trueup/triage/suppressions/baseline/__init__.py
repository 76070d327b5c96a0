"""The baseline: where its entries are kept, what they cover, and how it grows and shrinks."""
