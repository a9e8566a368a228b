"""Testing a user's own tutor, with no notebook: `tutorlab evaluate`, `compare` and `audit`."""
