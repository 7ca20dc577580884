"""The only source of a proof: a normal form, a few rules and the axioms. It does no search.

Every function is total here, so that an algebraic step needs no side condition: `inv` and `/` mean the pseudo-inverse,
`sqrtm` is the root of the positive part, and an entry out of range is zero. Where a claim's side conditions hold,
these agree with the usual meanings.
"""
