# Gates a converter on GitHub Actions. Copy this to .github/workflows/, and edit the three values
# under `env`. They are written here because a pull request from a fork gets no repository variables.
name: castcheck

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  TARGET: python3 casts.py
  CASTCHECK_REPOSITORY: OWNER/castcheck
  CASTCHECK_COMMIT: FULL_HASH

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      # The cache is keyed by the commit, so a branch's name would never be built again.
      - name: Check the settings
        run: |
          echo "$CASTCHECK_COMMIT" | grep -Eqx '[0-9a-f]{40}' ||
            { echo "::error::Set CASTCHECK_COMMIT in this workflow to a full hash"; exit 1; }
      - id: cache
        uses: actions/cache@v4
        with:
          path: build/release/castcheck_*.deb
          key: castcheck-${{ env.CASTCHECK_COMMIT }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@v4
        with:
          repository: ${{ env.CASTCHECK_REPOSITORY }}
          ref: ${{ env.CASTCHECK_COMMIT }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: castcheck-package
          path: build/release/castcheck_*.deb
          if-no-files-found: error

  shard:
    needs: package
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: castcheck-package
      - run: apt-get update -qq && apt-get install -y -qq ./castcheck_*.deb
      # Status 1 is a finding, which the merge reports. Anything else fails here.
      - name: Run one shard
        env:
          INDEX: ${{ matrix.shard }}
          COUNT: ${{ strategy.job-total }}
        run: castcheck run --exec "$TARGET" --shard "$INDEX/$COUNT" --out shard || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard/report.json
          if-no-files-found: error

  # Make this the required check. GitHub counts a skipped job as passed, so it always runs, and
  # fails if a shard is missing.
  gate:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
      - run: apt-get update -qq && apt-get install -y -qq ./castcheck-package/castcheck_*.deb
      - run: castcheck merge shard-* --out report
      - if: always()
        run: cat report/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: castcheck-report
          path: report
