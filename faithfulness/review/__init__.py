"""Reviews, the queue and the desk."""
