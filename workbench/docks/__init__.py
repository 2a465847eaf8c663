"""What the docks hold, beside the plots. Each watches the bench, and never another dock."""
