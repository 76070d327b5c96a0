site_name: trueup
site_description: Find where a cloud has drifted from its infrastructure code, and put it right safely.
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false # it would be loaded from another host
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - toc: {permalink: true}
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Start:
      - install.md
      - tutorial.md
      - iam.md
      - comparison.md
  - Find drift:
      - states.md
      - scan.md
      - workspaces.md
      - stacks.md
      - pulumi.md
      - accounts.md
      - children.md
      - ownership.md
      - quick.md
      - policy.md
  - Decide and fix:
      - decide.md
      - baseline.md
      - fix.md
      - adopt.md
      - import.md
      - tags.md
  - Keep it that way:
      - ci.md
      - gate.md
      - guardrails.md
      - operations.md
      - service.md
      - report.md
  - Look up:
      - troubleshooting.md
      - security.md
      - glossary.md
      - coverage.md
      - reference/commands.md
      - reference/config.md
      - reference/environment.md
      - reference/exit-codes.md
      - reference/json.md
      - reference/api.md
  - Work on it:
      - architecture.md
      - testing.md
      - benchmarks.md
