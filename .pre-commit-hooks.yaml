- id: symcheck
  name: symcheck
  description: Finds slips in the formulas of documents, and checks files of claims.
  language: python
  entry: symcheck check --quiet
  # A chapter's formulas may rest on other files, so the hook takes paths from `args`. The cache makes that quick.
  args: [.]
  pass_filenames: false
  files: (?i)\.(claims|tex|sty|md|markdown|qmd|rmd|rst|ipynb|csv)$
