apiVersion: v2
name: app-of-apps
description: Emits the resources in the files below app-of-apps/<cluster>/, and nothing else.
version: 1.0.0
