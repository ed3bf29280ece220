"""The read-only web page: `hub` reads a cluster, `content` shapes it, `page` and `server` deliver it."""
