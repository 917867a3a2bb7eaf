"""The one network layer: an HTTP client, redirects, cookies, robots.txt and the private-address rule."""
