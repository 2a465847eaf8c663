"""What the window shows, apart from how it looks. `Bench` is the one object that every dock watches."""
