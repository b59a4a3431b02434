"""Files of reactions. Every format becomes a `Table` of text, and every table the same rows."""
