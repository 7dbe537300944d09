"""Why a sentence was translated as it was, and why not otherwise."""
