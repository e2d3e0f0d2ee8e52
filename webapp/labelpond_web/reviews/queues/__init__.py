"""Review queues: what goes in them, the verdicts, and what follows from those."""
