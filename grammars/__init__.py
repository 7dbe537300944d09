"""Small readable grammars and the demo corpus. This file makes them ship with the package."""
