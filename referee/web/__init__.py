"""What every served page shares: access rules, languages, style, events and the server."""
