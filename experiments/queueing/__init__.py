"""The queue of runs, and the messages that wake workers."""
