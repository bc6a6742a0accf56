# Copy to .github/workflows/ironhide.yml, and name your own copy of Ironhide in `uses`.
name: Ironhide

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

# So that an older run cannot write its result over a newer one's.
concurrency:
  group: ironhide-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # Or the token stays in the checkout, where the agent can read it.
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - uses: your-org/ironhide/integrations/github@main
        with:
          adapter: myapp.agents:review
          advisory: true
