"""Small widgets for typing text and numbers. They know nothing of the bench."""
