"""What a fit returns, its file, and what can be done with models alone."""
