"""What Argosy itself needs on a cluster: CRDs, rights and the operator."""
