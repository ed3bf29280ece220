- id: argosy-validate
  name: argosy validate
  description: Checks Argosy's resources, with no cluster.
  language: python
  entry: argosy validate
  # Resources can clash across files, so a change to any one checks them all.
  args: [.]
  pass_filenames: false
  types_or: [yaml, json]
