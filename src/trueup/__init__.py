"""Find where a cloud has drifted from its infrastructure code."""
