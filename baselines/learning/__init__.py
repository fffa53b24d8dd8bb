"""The recommended model put to work: which comments to label next, which labels to check, and when to stop."""
