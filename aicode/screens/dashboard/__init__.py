"""What `aicode report` says, live and with plots."""
