"""An XArgoApp whose namespace has `clusters`. It becomes a FleetComponent in the app's own project.

Only `steering` and `left_behind` are quick to load. The rest needs the fleet's model, and is imported
where it is used.
"""
