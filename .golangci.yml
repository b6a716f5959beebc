version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, revive, unconvert]
  settings:
    depguard:
      rules:
        only-tools-reach-computers:
          files: ["**/handlers/**", "**/views/**", "**/gateway/**", "!**/gateway/tools/**", "!**/gateway/desktop/**", "!$test"]
          list-mode: lax
          allow: [openbot/computers/mask]
          deny:
            - { pkg: openbot/computers, desc: only gateway/desktop and gateway/tools may reach a computer }
        computers-know-no-policy:
          files: ["**/computers/**", "!$test"]
          deny:
            - { pkg: openbot/gateway, desc: computers are handed a Gate }
            - { pkg: openbot/db, desc: computers keep nothing in the database }
        gateway-knows-no-pages:
          files: ["**/gateway/**", "**/db/**", "!$test"]
          deny:
            - { pkg: openbot/handlers, desc: imports run from handlers down }
            - { pkg: openbot/views, desc: imports run from handlers down }
        only-tools-know-tools:
          files: ["**/gateway/**", "!**/gateway/tools/**", "!**/desktoptest/**", "!$test"]
          deny:
            - { pkg: openbot/gateway/tools, desc: tools are registered with the gateway }
        core-knows-no-coworkers:
          files: ["**/gateway/**", "!**/gateway/tools/**", "!**/gateway/coworkers/**", "!$test"]
          deny:
            - { pkg: openbot/gateway/coworkers, desc: coworkers call the gateway }
        policy-and-audit-stand-alone:
          files: ["**/gateway/policy/**", "**/gateway/audit/**", "!$test"]
          deny:
            - { pkg: openbot/gateway$, desc: the gateway calls them }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
