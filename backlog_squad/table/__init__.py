"""The refinement table's rules.

`table.Table` reads and waits. Every change is made from a seat, and each seat has only its own
powers: `person.Person`, `agent.Agent` (a visitor over MCP) and `squad.SquadMember`.
"""
