"""Azure DevOps Boards, over its REST API."""
