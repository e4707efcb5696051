"""From a file as the user has it to a Spec: its requirements, and what was set aside."""
