"""Moving in from an existing Argo CD: `argosy import` and `argosy adopt`."""
