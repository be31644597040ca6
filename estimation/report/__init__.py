"""Results as people read them: number formats, sentences and tables."""
