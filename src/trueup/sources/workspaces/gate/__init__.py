"""What a saved plan would do to drift: the evidence that `scan.gate` reports."""
