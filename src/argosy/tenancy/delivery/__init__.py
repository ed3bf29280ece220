"""An XNamespace with `clusters`. The engine stays on the hub, and Argo CD carries the objects there."""
