"""Quality and cost of body extraction, beside trafilatura."""
