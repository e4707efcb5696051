"""The refinement table's rules. The page and the MCP server only call these.

Reading: `table`, `overview`, `inbox`, `presence`.
Who may do what: every change is made from a `seat`, which is the `person`, an outside `agent` or the `squad`.
A topic's draft: `draft_state` saves it, `squad_requests`, `mentions`, `answers` and `hand_edits` change it,
`choices` checks its options, `own_words` guards what the person wrote, `draft_view` and `draft_diff` show it,
`publish_preview` and `publishing` take it to the board, and `on_board` reads how it fares there.
`jobs` lets one of those run at a time in each topic.
"""
