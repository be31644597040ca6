"""Turn a file or pasted text into a table. `files` is the way in; `options` is light to import."""
