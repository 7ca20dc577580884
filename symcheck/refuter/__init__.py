"""Makes instances that are likely to meet a claim's conditions. Nothing here is trusted: the evaluator checks each."""
