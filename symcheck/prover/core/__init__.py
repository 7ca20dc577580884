"""Facts, contexts and matching: what every tactic works with. A subgoal goes back through `Context.prove`."""
