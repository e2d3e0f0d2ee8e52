"""The look of every page: layout, stylesheet, tables and charts."""
