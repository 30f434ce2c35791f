# Copy to .github/workflows/irfarm.yml. It needs suite.toml with a [build] section, and the
# address of irfarm's package below. Write that out: a pull request from a fork gets no variables.
name: Compile time
on: pull_request

permissions:
  contents: read

jobs:
  irfarm:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install
        env:
          IRFARM_DEB_URL: https://example.org/irfarm.deb
        run: |
          apt-get update && apt-get install -y curl git  # and what your build needs
          curl -fsSL -o /tmp/irfarm.deb "$IRFARM_DEB_URL" && apt-get install -y /tmp/irfarm.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      # HEAD is the pull request merged into its target, which is HEAD^.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      # 3 means incomplete, which the reports explain.
      - name: Measure
        run: irfarm run suite.toml --rev HEAD^ --rev HEAD --deadline 50m || [ $? = 3 ]

      - name: Judge
        run: |
          irfarm compare HEAD^ HEAD --format html -o irfarm.html || true
          irfarm compare HEAD^ HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: irfarm
          path: |
            irfarm.html
            results/*.h5
