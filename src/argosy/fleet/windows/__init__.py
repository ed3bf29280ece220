"""When changes may start: ChangeWindows, and the sync windows of Argo CD's projects."""
