"""Random variables: finitely many atoms, and in each a polynomial in independent standard normal variables."""
