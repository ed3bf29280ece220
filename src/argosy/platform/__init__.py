"""The platform team's rules."""
