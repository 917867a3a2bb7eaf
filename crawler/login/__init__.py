"""What logging in takes, apart from its requests: the option, HTTP auth and login pages."""
