"""The kind Team, and what it means for the resources that belong to one."""
