"""What several stages share: errors, hash tables, arenas, array files and the thread runner."""
