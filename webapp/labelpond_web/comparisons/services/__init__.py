"""Making runs to compare: by sweeping, by importing and by rescoring."""
