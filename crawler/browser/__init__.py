"""Pages that scripts draw. Only `browser` imports Playwright, and only when a page needs it."""
