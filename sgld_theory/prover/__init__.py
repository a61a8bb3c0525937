"""One claim, one verdict. Knows no paper and nothing of SGLD."""
