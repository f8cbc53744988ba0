"""The compiled loops under histograms and density estimates."""
