# What the workloads' names start with. Upstream's chart puts the release's name in front.
prefix: argocd
repository: http://127.0.0.1:1/shop.git
