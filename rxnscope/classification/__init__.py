"""SynCat: names a reaction, and shows which molecules decided it."""
