version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, misspell, nilerr, revive, unconvert]
  settings:
    lll: { line-length: 120, tab-width: 4 }
    depguard:
      # Imports run one way: cmd, handlers, views, gateway/tools, gateway/desktop and gateway/coworkers, gateway,
      # what it calls, db. computers stands beside them.
      rules:
        computers-know-no-server:
          files: ["**/computers/**", "**/cmd/computer/**", "!$test"]
          list-mode: lax
          allow: [openbot/computers]
          deny:
            - { pkg: openbot/, desc: computers are handed a Gate and link nothing of the server }
        who-reaches-computers:
          files:
            - "**/handlers/**"
            - "**/views/**"
            - "**/gateway/**"
            - "!**/gateway/tools/**"
            - "!**/gateway/desktop/**"
            - "!**/gateway/ops/backup/**"
            - "!**/gateway/people/erasure/**"
            - "!$test"
          list-mode: lax
          allow: [openbot/computers/mask]
          deny:
            - { pkg: openbot/computers, desc: "only the desktop, tools, backups and erasure reach a computer" }
        db-is-a-leaf:
          files: ["**/db/**", "!$test"]
          list-mode: lax
          allow: [openbot/db, openbot/gateway/base/toolname]
          deny:
            - { pkg: openbot/, desc: everything else calls db }
        gateway-knows-no-pages:
          files: ["**/gateway/**", "!$test"]
          deny:
            - { pkg: openbot/handlers, desc: imports run from handlers down }
            - { pkg: openbot/views, desc: imports run from handlers down }
        views-know-no-handlers:
          files: ["**/views/**", "!$test"]
          deny:
            - { pkg: openbot/handlers, desc: handlers render views }
        only-tools-know-tools:
          files: ["**/gateway/**", "!**/gateway/tools/**", "!**/desktoptest/**", "!$test"]
          deny:
            - { pkg: openbot/gateway/tools, desc: tools are registered with the gateway }
        only-tools-know-the-desktop:
          files: ["**/gateway/**", "!**/gateway/tools/**", "!**/gateway/desktop/**", "!$test"]
          deny:
            - { pkg: openbot/gateway/desktop, desc: the desktop calls the gateway }
        core-knows-no-coworkers:
          files: ["**/gateway/**", "!**/gateway/tools/**", "!**/gateway/coworkers/**", "!**/desktoptest/**", "!$test"]
          deny:
            - { pkg: openbot/gateway/coworkers, desc: coworkers call the gateway }
        what-the-core-calls-does-not-call-it:
          files:
            - "**/gateway/{approvals,audit,base,egress,ops,pause,policy,vault}/**"
            - "!$test"
          deny:
            - { pkg: openbot/gateway$, desc: the gateway calls them }
            - { pkg: openbot/gateway/people, desc: people call the gateway }
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be broken, and tests quote long pages and messages.
      - { linters: [lll], source: '`\w+:".*"`' }
      - { linters: [lll], path: _test\.go$ }
formatters:
  enable: [gofmt]
