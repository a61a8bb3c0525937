"""Results as text, JSON, LaTeX, HTML and plots. Computes nothing."""
