"""The places a backlog can live: Azure DevOps, and a local board that needs no account."""
