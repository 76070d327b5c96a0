"""Pages that show findings and start scans."""
