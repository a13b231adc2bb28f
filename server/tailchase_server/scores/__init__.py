"""From a finished match to a stored result, and from stored results to clients."""
