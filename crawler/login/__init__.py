"""What logging in takes, apart from its requests: the option, cookie files, HTTP auth and login pages."""
