"""Teaching a concept: screens of photos with guesses to correct."""
