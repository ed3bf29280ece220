name: validate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "${ARGOSY_PACKAGE:?set this repository variable, as the README says}"
        env:
          ARGOSY_PACKAGE: ${{ vars.ARGOSY_PACKAGE }}
      - run: argosy validate -o github .
