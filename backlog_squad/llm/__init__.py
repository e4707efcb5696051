"""Language models: their names, their clients, and the throttle that every request passes through."""
