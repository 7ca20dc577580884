"""What the items of a LaTeX product mean. Each rule takes what it needs from a `Run`, and `factors` picks the rule."""
