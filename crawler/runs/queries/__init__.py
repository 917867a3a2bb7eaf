"""Forms, generators and harvests: the requests that no link leads to."""
