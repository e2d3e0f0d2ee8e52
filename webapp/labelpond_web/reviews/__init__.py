"""Review queues, comments and sign-off."""
