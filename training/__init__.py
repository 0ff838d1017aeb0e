"""Train the tracking weights from a folder of captures. Needs torch; not in the add-on."""
