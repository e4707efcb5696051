"""A loopback stand-in for Azure DevOps Boards. Start with `server.AzureStandIn`."""
