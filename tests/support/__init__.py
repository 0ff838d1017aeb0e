"""Shared by the tests. Characters and scenery come from `surefoot.demo`."""
