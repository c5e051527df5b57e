"""What the pixels show about a component. Every claim in a sentence rests on a test made here."""
