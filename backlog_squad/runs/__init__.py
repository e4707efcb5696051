"""What the commands that work on a backlog share: the frame, the options, the audit log and the usage."""
