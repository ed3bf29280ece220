name: validate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:                            # so that an older run does not have the last word
  group: validate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true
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

  # This job reads the pull request's files, so it has no secret and no right to write.
  diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2                # the merge, and the base that it is made on
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "${ARGOSY_PACKAGE:?set this repository variable, as the README says}"
        env:
          ARGOSY_PACKAGE: ${{ vars.ARGOSY_PACKAGE }}
      - name: Compare with the base
        env:
          GIT_ALLOW_PROTOCOL: https:ssh
        run: |
          git branch --force "$GITHUB_BASE_REF" HEAD^1
          # Differences exit 1, and are no failure. Without a diff, an earlier push's comment must not stand.
          argosy diff --base "refs/heads/$GITHUB_BASE_REF" --manifests -o markdown . > "$RUNNER_TEMP/diff.md" || true
          test -s "$RUNNER_TEMP/diff.md" ||
            printf '<!-- argosy diff -->\n### New errors\n\nThere is no diff of this push. The job log says why.\n' > "$RUNNER_TEMP/diff.md"
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
          if grep --quiet '^### New errors' "$RUNNER_TEMP/diff.md"; then exit 1; fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: diff
          path: ${{ runner.temp }}/diff.md
          overwrite: true

  # This one may write, and so checks nothing out. A fork's token cannot: its diff is in the run's summary.
  comment:
    needs: diff
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: diff
      - name: Write or update the comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          test -s diff.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- argosy diff -->"))) | .id'
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours")
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%[!0-9]*}" --field body=@diff.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@diff.md
          fi
