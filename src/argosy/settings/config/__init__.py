"""ArgoCDConfig: from its fields to Argo CD's keys and back, and what can be wrong with them."""
