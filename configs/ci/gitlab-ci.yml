# Add to .gitlab-ci.yml. It needs suite.toml with a [build] section, and the variable
# IRFARM_DEB_URL, which says where you keep irfarm's package.
irfarm:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update && apt-get install -y curl git  # and what your build needs
    - curl -fsSL -o /tmp/irfarm.deb "$IRFARM_DEB_URL" && apt-get install -y /tmp/irfarm.deb
  script:
    - base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
    # 3 means incomplete, which the reports explain.
    - irfarm run suite.toml --rev "$base" --rev HEAD --deadline 50m || [ $? = 3 ]
    - irfarm compare "$base" HEAD --format html -o irfarm.html || true
    - irfarm compare "$base" HEAD --format junit -o irfarm.xml
  artifacts:
    when: always
    expose_as: irfarm
    paths: [irfarm.html]
    reports:
      junit: irfarm.xml
