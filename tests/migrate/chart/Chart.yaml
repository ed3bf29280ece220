apiVersion: v2
name: argo-cd
description: A small standalone Argo CD, with the object names, labels and selectors of upstream's chart.
version: 0.1.0
appVersion: v3.4.3
