"""One module for each API. Each gives `client`, and `json_options` to constrain a reply to a schema."""
