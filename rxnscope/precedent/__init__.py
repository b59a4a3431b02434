"""How a reaction has been run before: recipes, the evidence for them, and what survived."""
