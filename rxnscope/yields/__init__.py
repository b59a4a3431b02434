"""HTE campaigns: what worked, a yield model that says how far to trust it, and the next plate."""
