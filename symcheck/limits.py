"""The most that a claim file or a document may ask for. docs/language.md lists these."""

FILE_BYTES = 10_000_000  # of a file together with all that it includes
NOTEBOOK_BYTES = 200_000_000  # a notebook also holds its pictures
SETTINGS_BYTES = 200_000  # of a site's conf.py or _config.yml
INCLUDED_FILES = 1_000
FORMULA_TOKENS = 100_000  # in one statement, with the bodies of the functions that it calls
DISPLAY_PARTS = 1_000  # rows, relations, commas and labels of a display, outside its brackets
PRODUCT_ITEMS = 600  # factors, scripts and operators side by side in a display
MACRO_TOKENS = 50_000  # that the macros of one display may expand to
MACRO_RUNAWAYS, MACRO_TOKENS_THEREAFTER = 5, 2_000  # so that one bad macro in every display is refused quickly
NESTING = 40  # brackets, calls and big operators inside each other
DEPTH = 200  # operations applied one to the result of another, through definitions
EXPANDED_SIZE = 1_000_000  # operations in a formula once its definitions and powers are written out
EXPONENT = 10_000
EXPONENT_OF_SUM = 100  # where the base is a sum with variables in it
ENTRIES = 10**9  # of a matrix of fixed size
RANGE_LENGTH = 1_000_000
DIGITS = 2_000  # of a number as written
READINGS = 32  # of one statement
NAME_LENGTH = 200
