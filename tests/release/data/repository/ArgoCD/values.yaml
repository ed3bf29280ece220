# The folder below app-of-apps/ to sync. Each cluster's root app sets it.
cluster: ""

# Kinds that teams' files may hold besides XNamespace and XArgoApp: those that Blueprints define, such
# as XService. Each must also be in the root app's clusterResourceWhitelist.
extraKinds: []

# XArgoApps that no team's file may define: the Platform's privilegedApps.
reservedNames: [app-of-apps, platform]
