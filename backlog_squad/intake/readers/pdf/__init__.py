"""A PDF only places letters and lines on pages. These modules recover the structure that a person sees."""
