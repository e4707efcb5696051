"""What code can check about a backlog. Pure: a backlog goes in and findings come out."""
