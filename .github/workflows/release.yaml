# Publishes the image and the chart for a tag such as v0.2.0. The repository needs the variable
# REGISTRY, as HOST/PATH, and the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Helm reads Docker's credentials too.
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          : "${REGISTRY:?Set the repository variable REGISTRY}"
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Publish
        run: scripts/publish "$REGISTRY" "$GITHUB_REF_NAME"
