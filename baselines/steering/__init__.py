"""The recommended model put to work on a project: its queue, its doubtful labels, and whether to go on."""
