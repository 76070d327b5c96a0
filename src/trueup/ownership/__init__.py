"""Who holds a cloud object or a child of one, on what evidence, and what was searched.

Scans, reverts, adoption, tags and the gate all ask here. `owners.Ownership` is the way in.
"""
