# Copy into .gitlab-ci.yml, and name your own copy of Ironhide in `project` and IRONHIDE_SOURCE.
# For the comment, add a masked CI/CD variable IRONHIDE_COMMENT_TOKEN with the `api` scope.
# Do not protect it: a merge request's pipeline is not given protected variables.
include:
  - project: your-group/ironhide
    ref: main
    file: integrations/gitlab/ironhide.gitlab-ci.yml

ironhide:
  extends: .ironhide
  variables:
    IRONHIDE_SOURCE: https://gitlab.example.com/your-group/ironhide.git
    IRONHIDE_VERSION: main
    IRONHIDE_ADAPTER: myapp.agents:review
    IRONHIDE_ADVISORY: "true"
  before_script:
    - apt-get update && apt-get install --yes python3-venv
    - python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
