"""A drawing as a list of calls to Agg: recording them, remembering them and painting them."""
