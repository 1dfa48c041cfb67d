"""One module a capability. All are imported at start-up, so they import heavy things late."""
