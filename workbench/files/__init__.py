"""The File menu: opening, following, saving, recovering and exporting."""
