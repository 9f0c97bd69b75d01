"""Training and evaluation. The field side never imports this package."""
