"""The Surefoot tab in the 3D view's sidebar."""
