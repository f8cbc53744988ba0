"""The default tracker: `tracker`, with its `side_fit` and its `wide_search`."""
