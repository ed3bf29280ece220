"""The read-only web page: `content` shapes what `argosy.api` reads, and `server` delivers it."""
