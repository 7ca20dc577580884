"""A display is cleaned of typography, joined into words and numbers, laid out in phrases, and parsed."""
