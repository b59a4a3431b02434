"""The public functions. `import rxnscope` offers them, and loads each on first use."""
