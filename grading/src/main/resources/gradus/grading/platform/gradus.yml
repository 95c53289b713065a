name: Gradus

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
      - name: Install bubblewrap
        continue-on-error: true # Grading also works without it.
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu denies bubblewrap its namespaces otherwise. The runner is thrown away after this job.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install NVRTC, if the assignment is in CUDA
        run: |
          if grep -Eq "\.cu[\"']|gpus-matmul" .github/gradus/assignment/assignment.toml; then
            python3 -m pip install --quiet --target ~/.local/share/gradus nvidia-cuda-nvrtc-cu12
          fi
      - name: Install MPJ Express, if the assignment is written for it
        run: |
          if grep -q mpj-matmul .github/gradus/assignment/assignment.toml; then
            sudo apt-get install -y -qq libmpj-java
          fi
      - name: Grade
        run: java -XX:MaxRAMPercentage=80 -jar .github/gradus/gradus.jar autograde actions .github/gradus/assignment .
