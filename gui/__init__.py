"""The window. It shows results and turns gestures into new states; it computes no statistics."""
