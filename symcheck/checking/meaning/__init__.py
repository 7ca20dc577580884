"""What a statement must be like to get a verdict at all. docs/language.md gives the rules."""
