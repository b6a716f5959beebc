openapi: "3.1.0"
info:
  title: OpenBot
  version: "1"
  license: {name: MIT, identifier: MIT}
  description: |
    The JSON API of OpenBot. api.md says how to start, and what holds for every operation.

    `x-access` says who may call an operation:

    | Value | Caller |
    |---|---|
    | `public` | Anybody |
    | `signed in` | Users and administrators, each for what is theirs to see |
    | `any role` | Auditors too |
    | `auditor` | Auditors and administrators |
    | `admin` | Administrators |
    | `agent token` | A remote agent, with a call-back token |
    | `signed delivery` | Whoever has a routine's webhook secret |
servers: [{url: "http://127.0.0.1:3001"}]
security: [{bearer: []}]

tags:
  - {name: Health, description: For a supervisor.}
  - {name: Conversations, description: "Channels, messages and turns. See channels.md and turns.md."}
  - {name: Tools, description: "A coworker's tools and computer, in a standing thread of yours with it. See browser.md and computers.md."}
  - {name: Approvals, description: What waits for a person. See using.md.}
  - {name: Coworkers, description: Coworkers and skills. See coworkers.md.}
  - {name: Routines, description: "Work on a schedule or on a webhook, and handoff. See routines.md."}
  - {name: Playbooks, description: Steps that are replayed with no model. See playbooks.md.}
  - {name: Account, description: Your own settings and tokens. See sign-in.md.}
  - {name: Rules, description: The policy and the pauses. See rules.md.}
  - {name: Audit, description: The trail. See audit.md.}
  - {name: People, description: Who may come in. See sign-in.md.}
  - {name: Computers and credentials, description: See computers.md and credentials.md.}
  - {name: Models, description: "The model of built-in coworkers, and what is used. See models.md."}
  - {name: Connectors, description: "MCP servers, their tools and grants. See mcp.md."}
  - {name: Knowledge, description: The sources that coworkers search. See knowledge.md.}
  - {name: Components, description: What coworkers can show. See components.md.}

paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [Health]
      summary: Whether the process lives
      x-access: public
      security: []
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Error"}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Health]
      summary: Whether it can do work
      x-access: public
      security: []
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: It cannot., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/channels:
    get:
      operationId: listChannels
      tags: [Conversations]
      summary: List your channels
      description: The pinned come first, then the last active.
      x-access: signed in
      parameters: [{name: archived, in: query, schema: {type: boolean}}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [channels]
                properties:
                  channels:
                    type: array
                    items:
                      type: object
                      required: [id, name, title, agentId, activeAt, status, pinned, unread, shared]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        title: {type: string}
                        agentId: {type: string}
                        activeAt: {type: string, format: date-time}
                        status: {type: string, enum: [idle, queued, running, waiting], description: That of your open turn.}
                        pinned: {type: boolean}
                        unread: {type: boolean}
                        shared: {type: boolean}
                    maxItems: 100
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createChannel
      tags: [Conversations]
      summary: Start a channel
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agentIds]
              properties:
                agentIds: {type: array, items: {type: string}, maxItems: 20}
                people: {type: array, items: {type: string}, description: Ids or email addresses of colleagues.}
            example: {agentIds: [risk-analyst]}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}:
    parameters: [{$ref: "#/components/parameters/channel"}]
    get:
      operationId: getChannel
      tags: [Conversations]
      summary: Read a channel
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [id, name, title, ownerId, pinned, archived, unread, agents, people]
                properties:
                  id: {type: string}
                  name: {type: string}
                  title: {type: string}
                  ownerId: {type: string}
                  pinned: {type: boolean}
                  archived: {type: boolean}
                  unread: {type: boolean}
                  agents:
                    type: array
                    items: {type: object, required: [id, name], properties: {id: {type: string}, name: {type: string}}}
                    description: The first answers you.
                  people:
                    type: array
                    items: {type: object, required: [id, name, email], properties: {id: {type: string}, name: {type: string}, email: {type: string}, unusableAgentIds: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeChannel
      tags: [Conversations]
      summary: Rename a channel, or mark it in your list
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {title: {type: string}, pinned: {type: boolean}, archived: {type: boolean}, unread: {type: boolean}}}
            example: {title: Orders, pinned: true}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteChannel
      tags: [Conversations]
      summary: Delete a channel
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/messages:
    parameters: [{$ref: "#/components/parameters/channel"}]
    get:
      operationId: listMessages
      tags: [Conversations]
      summary: Read a channel's messages
      description: "All of them, oldest first: your own threads with their tool calls, those of your routines and handoffs, and other members' messages."
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, required: [messages], properties: {messages: {type: array, items: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: sendMessage
      tags: [Conversations]
      summary: Send a message
      description: Messages that are sent during a turn share the next run.
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, maxLength: 200000}
                attachments: {type: array, items: {type: string}, description: Paths in the workspace.}
                agentId: {type: string, description: "Whom to address, unless the text names another with @."}
            example: {text: say Hello}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "429": {description: Too many messages in a minute., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/queue:
    parameters: [{$ref: "#/components/parameters/channel"}]
    get:
      operationId: listQueuedMessages
      tags: [Conversations]
      summary: List your messages that are not sent yet
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [messages]
                properties:
                  messages:
                    type: array
                    items:
                      type: object
                      required: [id, agentId, text, attachments, kept]
                      properties:
                        id: {type: string}
                        agentId: {type: string}
                        text: {type: string}
                        attachments: {type: array, items: {type: string}}
                        kept: {type: boolean, description: "The turn before it was stopped, so it waits for you to send or remove it."}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/messages/{item}/send:
    parameters: [{$ref: "#/components/parameters/channel"}, {name: item, in: path, required: true, description: A kept message's id., schema: {type: string}}]
    post:
      operationId: sendKeptMessage
      tags: [Conversations]
      summary: Send a message that was kept when a turn was stopped
      x-access: signed in
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/messages/{item}/remove:
    parameters: [{$ref: "#/components/parameters/channel"}, {name: item, in: path, required: true, description: A queued message's id., schema: {type: string}}]
    post:
      operationId: removeQueuedMessage
      tags: [Conversations]
      summary: Remove a message that is not sent yet
      x-access: signed in
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/continue:
    parameters: [{$ref: "#/components/parameters/channel"}]
    post:
      operationId: continueTurn
      tags: [Conversations]
      summary: Continue a turn that paused at a limit
      x-access: signed in
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "409": {description: No turn is paused., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/members:
    parameters: [{$ref: "#/components/parameters/channel"}]
    post:
      operationId: addMember
      tags: [Conversations]
      summary: Add a person or a coworker
      description: For the channel's owner.
      x-access: signed in
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}, example: {agentId: knowledge}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/members/remove:
    parameters: [{$ref: "#/components/parameters/channel"}]
    post:
      operationId: removeMember
      tags: [Conversations]
      summary: Take out a person or a coworker, or leave
      x-access: signed in
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}, example: {agentId: knowledge}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/channels/{channel}/export:
    parameters: [{$ref: "#/components/parameters/channel"}]
    get:
      operationId: exportChannel
      tags: [Conversations]
      summary: Export all that you see of a channel
      x-access: signed in
      parameters: [{name: format, in: query, schema: {type: string, enum: [json, md]}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [title, items]
                properties:
                  title: {type: string}
                  items:
                    type: array
                    items:
                      type: object
                      required: [kind, from, at, status, text]
                      properties:
                        kind: {type: string, enum: [user, reply, reasoning, progress, call, notice]}
                        from: {type: string}
                        at: {type: string, format: date-time}
                        status: {type: string}
                        text: {type: string}
                        attachments: {type: array, items: {type: string}}
                        tool: {type: string}
                        arguments: {type: string}
                        result: {type: string}
            text/markdown: {}
        default: {$ref: "#/components/responses/Error"}

  /api/search:
    get:
      operationId: search
      tags: [Conversations]
      summary: Search your channels and messages
      x-access: signed in
      parameters: [{name: q, in: query, required: true, description: "Words, all of which must occur.", schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [channels, messages]
                properties:
                  channels:
                    type: array
                    items: {type: object, required: [id, name, title], properties: {id: {type: string}, name: {type: string}, title: {type: string}}}
                  messages:
                    type: array
                    items:
                      type: object
                      required: [id, channelId, from, excerpt, createdAt]
                      properties:
                        id: {type: string}
                        channelId: {type: string}
                        from: {type: string}
                        excerpt: {type: string}
                        createdAt: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Error"}

  /api/route:
    post:
      operationId: routeMessage
      tags: [Conversations]
      summary: Ask which coworker would answer a message
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [text], properties: {text: {type: string}, agentId: {type: string}}}
            example: {text: "@Knowledge How much may a hotel cost?"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [agentId, name, reason, fallback, viaMention]
                properties:
                  agentId: {type: string}
                  name: {type: string}
                  reason: {type: string}
                  fallback: {type: boolean}
                  viaMention: {type: boolean}
        default: {$ref: "#/components/responses/Error"}

  /api/runs/{run}:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: getRun
      tags: [Conversations]
      summary: Read how a turn stands
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/runs/{run}/stop:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: stopRun
      tags: [Conversations]
      summary: Stop a turn
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/runs/{run}/retry:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: retryRun
      tags: [Conversations]
      summary: Try your last turn again
      x-access: signed in
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "409":
          description: It is not your last, or it neither failed nor was stopped.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/bots:
    get:
      operationId: listBots
      tags: [Tools]
      summary: List the coworkers that you can use
      description: Those that you have hidden are left out.
      x-access: signed in
      parameters: [{$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [bots]
                properties:
                  bots:
                    type: array
                    items:
                      type: object
                      required: [id, name, title, roleDescription]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        title: {type: string}
                        roleDescription: {type: string}
                    maxItems: 200
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}

  /api/bots/{bot}/tools:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: listTools
      tags: [Tools]
      summary: List a coworker's tools
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [tools]
                properties:
                  tools:
                    type: array
                    items:
                      type: object
                      required: [name, description, parameters]
                      properties:
                        name: {type: string}
                        description: {type: string}
                        parameters: {type: object, description: JSON Schema.}
        default: {$ref: "#/components/responses/Error"}

  /api/bots/{bot}/tools/{tool}:
    parameters: [{$ref: "#/components/parameters/bot"}, {$ref: "#/components/parameters/tool"}]
    post:
      operationId: callTool
      tags: [Tools]
      summary: Make one governed call
      x-access: signed in
      requestBody: {content: {application/json: {schema: {type: object, description: "The arguments, at most 8 MB."}, example: {path: "."}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}}
        "202":
          description: It waits for a person, and runs when they approve. Read the result from the approval.
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}
        "400": {description: The arguments do not fit., content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}}
        "403": {description: "Refused, with `rule` and `reason`.", content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}}
        "404": {description: There is no such coworker or tool., content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}}
        "409":
          description: "`staleRefs`, `humanHasControl` or `stopped`."
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}
        "422":
          description: It was permitted and tried, and failed.
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}
        "502":
          description: "`outcomeUnknown`: it may or may not have happened."
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}
        "503":
          description: The decision could not be recorded, so nothing was done.
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolResult"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/bots/{bot}/control:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: getControl
      tags: [Tools]
      summary: See who drives the browser
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Control"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setControl
      tags: [Tools]
      summary: Take the wheel, or hand it back
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [holder], properties: {holder: {type: string, enum: [human, bot]}}}
            example: {holder: human}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Control"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/bots/{bot}/files:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: listFiles
      tags: [Tools]
      summary: List a folder of the workspace
      x-access: signed in
      parameters: [{name: path, in: query, description: The folder; the top by default., schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [entries, truncated]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [path, kind]
                      properties:
                        path: {type: string}
                        kind: {type: string, enum: [file, folder]}
                        bytes: {type: integer}
                        modified: {type: string, format: date-time}
                  truncated: {type: boolean}
        default: {$ref: "#/components/responses/Error"}

  /api/bots/{bot}/file:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: downloadFile
      tags: [Tools]
      summary: Download a file
      x-access: signed in
      parameters: [{name: path, in: query, required: true, schema: {type: string}}]
      responses:
        "200": {description: OK, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: uploadFile
      tags: [Tools]
      summary: Upload a file
      description: The body is the file, of at most 200 MB.
      x-access: signed in
      parameters: [{name: path, in: query, required: true, schema: {type: string}}]
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required: [path, bytes]
                properties:
                  path: {type: string, description: A name that is taken gets a number.}
                  bytes: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/logins:
    get:
      operationId: listLogins
      tags: [Tools]
      summary: List your saved logins
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [logins]
                properties:
                  logins:
                    type: array
                    items:
                      type: object
                      required: [id, site, label, hasTotp, bots]
                      properties:
                        id: {type: string}
                        site: {type: string}
                        label: {type: string}
                        hasTotp: {type: boolean}
                        bots: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: saveLogin
      tags: [Tools]
      summary: Save a login, which can never be read back
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [site, password]
              properties:
                site: {type: string, description: Any address on the site.}
                username: {type: string}
                password: {type: string}
                totp: {type: string, description: "A base32 seed or an otpauth:// address."}
                label: {type: string, description: Tells several logins for a site apart.}
                bots: {type: array, items: {type: string}, description: Those that may use it.}
            example: {site: "https://shop.example", username: desk, password: correct horse battery, bots: [risk-analyst]}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/logins/{id}/bots:
    parameters: [{$ref: "#/components/parameters/id"}]
    put:
      operationId: grantLogin
      tags: [Tools]
      summary: Choose which coworkers may use a login
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [bots], properties: {bots: {type: array, items: {type: string}}}}
            example: {bots: [risk-analyst]}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/logins/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: deleteLogin
      tags: [Tools]
      summary: Delete a saved login
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/memories:
    get:
      operationId: listMemories
      tags: [Tools]
      summary: List what coworkers remember about you
      description: A coworker keeps at most 200 facts about a person.
      x-access: signed in
      parameters: [{$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [memories]
                properties:
                  memories:
                    type: array
                    items:
                      type: object
                      required: [id, bot, fact, updatedAt]
                      properties:
                        id: {type: string}
                        bot: {type: string}
                        fact: {type: string}
                        updatedAt: {type: string, format: date-time}
                    maxItems: 200
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}

  /api/memories/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: deleteMemory
      tags: [Tools]
      summary: Delete a fact
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/agent-tools/call:
    post:
      operationId: callToolBack
      tags: [Tools]
      summary: Call a connector's tool from a remote agent, in mid-run
      description: See mcp.md.
      x-access: agent token
      security: [{agentToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, run]
              properties:
                name: {type: string}
                args: {type: object}
                run: {type: string, description: "The run input's `forwardedProps.openbotRun`, untouched."}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [text, isError]
                properties:
                  text: {type: string, description: That of a refusal begins with `Refused.`}
                  isError: {type: boolean}
        "401":
          description: A bad token, a bad or old assertion, or a run that is no longer under way.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "403": {description: Another coworker's token., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/approvals:
    get:
      operationId: listApprovals
      tags: [Approvals]
      summary: List what waits for you
      description: The oldest 200, oldest first.
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [approvals]
                properties:
                  approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}, maxItems: 200}
        default: {$ref: "#/components/responses/Error"}

  /api/approvals/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getApproval
      tags: [Approvals]
      summary: Read an approval, open or closed
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: answerApproval
      tags: [Approvals]
      summary: Answer it
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [decision]
              properties:
                decision: {type: string, enum: [approved, declined]}
                forTurn: {type: boolean, description: Also approves the like for the rest of the turn.}
                note: {type: string, description: The reason; a question's answer; an option's id; or an interrupt's answer as JSON text.}
                secret: {type: string, description: What a request for a secret asks for.}
            example: {decision: approved}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        "409": {description: "It has been answered, or has lapsed.", content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/agents:
    get:
      operationId: listCoworkers
      tags: [Coworkers]
      summary: List coworkers
      x-access: signed in
      parameters:
        - {name: q, in: query, description: A part of the name or title., schema: {type: string}}
        - {name: hidden, in: query, description: "Lists those that you have hidden, in place of the others.", schema: {type: boolean}}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [agents]
                properties:
                  agents:
                    type: array
                    items:
                      type: object
                      required: [id, owner, canManage, hasKey, hidden, awaitsApproval, awaitsConsent, name, title, roleDescription, visibility]
                      properties:
                        id: {type: string}
                        owner: {type: string, description: The owner's name; empty for a coworker of the tenant package.}
                        canManage: {type: boolean}
                        hasKey: {type: boolean}
                        hidden: {type: boolean}
                        awaitsApproval: {type: boolean, description: An administrator has yet to approve its host.}
                        awaitsConsent: {type: boolean, description: "Its endpoint has changed, and you have yet to agree."}
                        name: {type: string}
                        title: {type: string}
                        roleDescription: {type: string}
                        visibility: {$ref: "#/components/schemas/Visibility"}
                    maxItems: 200
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createCoworker
      tags: [Coworkers]
      summary: Make a coworker
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewCoworker"}
            example: {name: Buyer, title: Purchasing, roleDescription: Orders office supplies.}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Coworker"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/test-connection:
    post:
      operationId: testConnection
      tags: [Coworkers]
      summary: Try an AG-UI endpoint
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                endpoint: {type: string}
                headers: {type: object, additionalProperties: {type: string}}
                agentId: {type: string, description: Lends that coworker's endpoint and stored header.}
            example: {endpoint: "https://agent.example.com/ag-ui"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [ok, toolCall, events]
                properties:
                  ok: {type: boolean, description: It speaks AG-UI.}
                  toolCall: {type: boolean, description: It also called a tool and took the result.}
                  reason: {type: string}
                  events: {type: array, items: {type: string}}
                  allowHost: {type: string, description: A private host that an administrator could allow.}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: getCoworker
      tags: [Coworkers]
      summary: Read a coworker
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Coworker"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeCoworker
      tags: [Coworkers]
      summary: Change a coworker
      description: For its owner and administrators. Fields that are left out stay.
      x-access: signed in
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CoworkerChange"}, example: {title: Procurement}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Coworker"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: putCoworker
      tags: [Coworkers]
      summary: The same as PATCH
      x-access: signed in
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CoworkerChange"}, example: {visibility: public}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Coworker"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteCoworker
      tags: [Coworkers]
      summary: Delete a coworker
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/export:
    parameters: [{$ref: "#/components/parameters/bot"}]
    get:
      operationId: exportCoworker
      tags: [Coworkers]
      summary: Export it as a file for a tenant package
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/duplicate:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: duplicateCoworker
      tags: [Coworkers]
      summary: Make a private copy
      x-access: signed in
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Coworker"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/hide:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: hideCoworker
      tags: [Coworkers]
      summary: Take it off your lists
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/unhide:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: unhideCoworker
      tags: [Coworkers]
      summary: Put it back on your lists
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/agree:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: agreeToCoworker
      tags: [Coworkers]
      summary: Agree to its changed endpoint
      x-access: signed in
      parameters:
        - {name: to, in: query, description: "Names the endpoint that you were shown. If it has changed again, the answer is 409.", schema: {type: string}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/agents/{bot}/callback-token:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: issueCallbackToken
      tags: [Coworkers]
      summary: Issue its call-back token, in place of any earlier one
      description: For its owner and administrators.
      x-access: signed in
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {type: object, required: [token], properties: {token: {type: string, description: Shown only now.}}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: revokeCallbackToken
      tags: [Coworkers]
      summary: Revoke its call-back token
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/agent-hosts:
    get:
      operationId: listAgentHosts
      tags: [Coworkers]
      summary: List the hosts of people's own agents
      x-access: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [hosts]
                properties:
                  hosts:
                    type: array
                    items:
                      type: object
                      required: [host, approved, agents]
                      properties:
                        host: {type: string}
                        approved: {type: boolean}
                        agents: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setAgentHost
      tags: [Coworkers]
      summary: Approve a host, or withdraw that
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [host]
              properties:
                host: {type: string, description: With its port.}
                approved: {type: boolean, description: True by default.}
              additionalProperties: false
            example: {host: "agent.example.com:443", approved: true}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/skills:
    get:
      operationId: listSkills
      tags: [Coworkers]
      summary: List your skills and the deployment's
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [skills]
                properties:
                  skills:
                    type: array
                    items:
                      type: object
                      required: [slug, title, summary, global, packaged]
                      properties:
                        slug: {type: string}
                        title: {type: string}
                        summary: {type: string}
                        global: {type: boolean}
                        packaged: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createSkill
      tags: [Coworkers]
      summary: Make a skill
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [slug, title, instructions]
              properties:
                slug: {type: string, maxLength: 40}
                title: {type: string, maxLength: 120}
                summary: {type: string, maxLength: 200}
                instructions: {type: string, maxLength: 100000}
                tools: {type: array, items: {type: string}, maxItems: 100, description: Each as `connector/tool`.}
                global: {type: boolean, description: For everybody. Only an administrator may set it.}
            example: {slug: weekly-report, title: Weekly report, instructions: "Five lines, the numbers first."}
      responses:
        "201": {description: Created, content: {application/json: {schema: {type: object, required: [slug], properties: {slug: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/skills/import:
    post:
      operationId: importSkill
      tags: [Coworkers]
      summary: Make a skill from a SKILL.md
      x-access: signed in
      parameters: [{name: global, in: query, schema: {type: boolean}}]
      requestBody:
        required: true
        content: {text/markdown: {example: "---\nname: standup\ndescription: Three lines.\n---\nSay what is done, next and stuck.\n"}}
      responses:
        "201": {description: Created, content: {application/json: {schema: {type: object, required: [slug], properties: {slug: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/skills/{skill}:
    parameters: [{$ref: "#/components/parameters/skill"}]
    get:
      operationId: getSkill
      tags: [Coworkers]
      summary: Read a skill
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Skill"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: changeSkill
      tags: [Coworkers]
      summary: Change a skill
      description: Fields that are left out stay.
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                title: {type: string, maxLength: 120}
                summary: {type: string, maxLength: 200}
                instructions: {type: string, maxLength: 100000}
                tools: {type: array, items: {type: string}, maxItems: 100, description: Each as `connector/tool`.}
                global: {type: boolean, description: For everybody. Only an administrator may set it.}
            example: {summary: For Mondays.}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSkill
      tags: [Coworkers]
      summary: Delete a skill
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/routines:
    get:
      operationId: listRoutines
      tags: [Routines]
      summary: List your routines
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [routines]
                properties:
                  routines: {type: array, items: {$ref: "#/components/schemas/Routine"}, maxItems: 200}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createRoutine
      tags: [Routines]
      summary: Make a routine
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agentId, instruction, cron]
              properties:
                agentId: {type: string}
                instruction: {type: string, maxLength: 2000}
                cron: {type: string, description: "Five fields, or words such as `weekdays at 9am` or `never`."}
                channelId: {type: string}
                timezone: {type: string, description: Yours by default.}
                enabled: {type: boolean}
                catchUp: {type: boolean}
            example: {agentId: risk-analyst, instruction: Sum up the news., cron: "0 9 * * 1-5", timezone: Europe/Paris}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Routine"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/routines/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRoutine
      tags: [Routines]
      summary: Read a routine
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Routine"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeRoutine
      tags: [Routines]
      summary: Change a routine
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                instruction: {type: string, maxLength: 2000}
                cron: {type: string, description: "Five fields, or words such as `weekdays at 9am` or `never`."}
                channelId: {type: string}
                timezone: {type: string, description: Yours by default.}
                enabled: {type: boolean}
                catchUp: {type: boolean}
            example: {enabled: false}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Routine"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRoutine
      tags: [Routines]
      summary: Delete a routine
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/routines/{id}/run:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: runRoutine
      tags: [Routines]
      summary: Run it now
      x-access: signed in
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "409": {description: It is running., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/routines/{id}/history:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listRoutineHistory
      tags: [Routines]
      summary: List its runs and missed slots, newest first
      x-access: signed in
      parameters: [{$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [at, cause, status, slots, reason, runId]
                      properties:
                        at: {type: string, format: date-time}
                        cause: {type: string, enum: [schedule, late, person, webhook]}
                        status: {type: string, enum: [queued, running, waiting, succeeded, failed, stopped, missed, skipped]}
                        slots: {type: integer}
                        reason: {type: string}
                        runId: {type: string}
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}

  /api/routines/{id}/webhook:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: createWebhook
      tags: [Routines]
      summary: Give it a webhook, in place of any earlier one
      x-access: signed in
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {type: object, required: [url, secret], properties: {url: {type: string}, secret: {type: string, description: Shown only now.}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteWebhook
      tags: [Routines]
      summary: Remove its webhook
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/hooks/{routine}:
    parameters: [{$ref: "#/components/parameters/routine"}]
    post:
      operationId: deliverWebhook
      tags: [Routines]
      summary: Deliver a signed event
      description: The body has at most 1 MiB. The same delivery again gets the same run.
      x-access: signed delivery
      security: [{standardWebhook: []}, {githubSignature: []}]
      requestBody: {required: true, content: {"*/*": {example: "{\"order\": 1001}"}}}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "204": {description: "GitHub's `ping`, which starts nothing."}
        "401":
          description: A wrong signature or time, or no such webhook.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "409": {description: The routine or its work is paused., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        "429": {description: "Over 5 runs at once, or 60 in an hour.", content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/handoffs:
    get:
      operationId: listHandoffs
      tags: [Routines]
      summary: List who may hand work to whom
      x-access: auditor
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, required: [grants], properties: {grants: {type: array, items: {$ref: "#/components/schemas/Handoff"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: grantHandoff
      tags: [Routines]
      summary: Let one coworker hand work to another
      x-access: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Handoff"}, example: {from: risk-analyst, to: knowledge}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/handoffs/revoke:
    post:
      operationId: revokeHandoff
      tags: [Routines]
      summary: Take that away
      x-access: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Handoff"}, example: {from: risk-analyst, to: knowledge}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/runs/{run}/playbook:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: draftPlaybook
      tags: [Playbooks]
      summary: Draft a playbook from a turn, or from its repair
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Playbook"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks:
    get:
      operationId: listPlaybooks
      tags: [Playbooks]
      summary: List your playbooks
      x-access: signed in
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [playbooks]
                properties:
                  playbooks: {type: array, items: {$ref: "#/components/schemas/Playbook"}, maxItems: 200}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createPlaybook
      tags: [Playbooks]
      summary: Save a playbook
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewPlaybook"}
            example: {name: Take a note, agentId: risk-analyst, parameters: [{name: text}], steps: [{do: write, name: note.txt, value: "{{text}}"}]}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Playbook"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}:
    parameters: [{$ref: "#/components/parameters/playbook"}]
    get:
      operationId: getPlaybook
      tags: [Playbooks]
      summary: Read a playbook
      x-access: signed in
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Playbook"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: replacePlaybook
      tags: [Playbooks]
      summary: Replace a playbook
      x-access: signed in
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewPlaybook"}
            example: {name: Keep a note, agentId: risk-analyst, parameters: [{name: text}], steps: [{do: write, name: note.txt, value: "{{text}}"}]}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Playbook"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deletePlaybook
      tags: [Playbooks]
      summary: Delete a playbook
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/run:
    parameters: [{$ref: "#/components/parameters/playbook"}]
    post:
      operationId: runPlaybook
      tags: [Playbooks]
      summary: Run it
      x-access: signed in
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {values: {type: object, additionalProperties: {type: string}}}}
            example: {values: {text: Hello}}
      responses:
        "202":
          description: Accepted
          content:
            application/json: {schema: {type: object, required: [runId, channelId], properties: {runId: {type: string}, channelId: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/runs:
    parameters: [{$ref: "#/components/parameters/playbook"}]
    get:
      operationId: listPlaybookRuns
      tags: [Playbooks]
      summary: List its runs, newest first
      x-access: signed in
      parameters: [{$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs:
                    type: array
                    items:
                      type: object
                      required: [id, runId, status, step, reason, cause, createdAt]
                      properties:
                        id: {type: integer}
                        runId: {type: string}
                        status: {type: string, enum: [playing, finished, handed, refused, unknown, failed, stopped]}
                        step: {type: integer, description: How many steps were begun.}
                        reason: {type: string}
                        cause: {type: string, enum: [person, bot, row, routine]}
                        createdAt: {type: string, format: date-time}
                    maxItems: 100
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/batches:
    parameters: [{$ref: "#/components/parameters/playbook"}]
    post:
      operationId: createBatch
      tags: [Playbooks]
      summary: Make a batch of a CSV or XLSX file, with a run for each row
      description: At most 10 MB and 10,000 rows. Nothing runs until the batch is started.
      x-access: signed in
      parameters: [{name: name, in: query, description: The file's name., schema: {type: string}}]
      requestBody: {required: true, content: {text/csv: {example: "text\nHello\nGoodbye\n"}, application/octet-stream: {}}}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/batches/{batch}:
    parameters: [{$ref: "#/components/parameters/playbook"}, {$ref: "#/components/parameters/batch"}]
    get:
      operationId: getBatch
      tags: [Playbooks]
      summary: Read a batch and its rows
      x-access: signed in
      parameters: [{$ref: "#/components/parameters/cursor"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteBatch
      tags: [Playbooks]
      summary: Forget a batch
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/batches/{batch}/start:
    parameters: [{$ref: "#/components/parameters/playbook"}, {$ref: "#/components/parameters/batch"}]
    post:
      operationId: startBatch
      tags: [Playbooks]
      summary: Go on with the first row that was never begun
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/batches/{batch}/retry:
    parameters: [{$ref: "#/components/parameters/playbook"}, {$ref: "#/components/parameters/batch"}]
    post:
      operationId: retryBatchRow
      tags: [Playbooks]
      summary: Run a row that did not finish again, from its first step
      x-access: signed in
      parameters: [{name: line, in: query, required: true, description: The row's line in the file., schema: {type: integer}}]
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/playbooks/{playbook}/batches/{batch}/pause:
    parameters: [{$ref: "#/components/parameters/playbook"}, {$ref: "#/components/parameters/batch"}]
    post:
      operationId: pauseBatch
      tags: [Playbooks]
      summary: Pause a batch
      x-access: signed in
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/me:
    get:
      operationId: getMe
      tags: [Account]
      summary: Read your account
      x-access: any role
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeMe
      tags: [Account]
      summary: Change your preferences
      x-access: any role
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                theme: {type: string, enum: ["", light, dark], description: Empty for the device's own.}
                timezone: {type: string, description: Such as Europe/Paris.}
                instructions: {type: string, maxLength: 4000, description: What every coworker is told when it works for you.}
            example: {timezone: Europe/Paris}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tokens:
    get:
      operationId: listTokens
      tags: [Account]
      summary: List your API tokens
      x-access: any role
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens:
                    type: array
                    items:
                      type: object
                      required: [id, name, createdAt, usedAt, expiresAt]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        createdAt: {type: string, format: date-time}
                        usedAt: {type: [string, "null"], format: date-time}
                        expiresAt: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      tags: [Account]
      summary: Make an API token
      x-access: any role
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                days: {type: integer, maximum: 365, description: "90 by default."}
            example: {name: Reports, days: 30}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {type: object, required: [id, token], properties: {id: {type: string}, token: {type: string, description: Shown only now.}}}
        "403": {description: An API token cannot make another., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tokens/{token}:
    parameters: [{$ref: "#/components/parameters/token"}]
    delete:
      operationId: revokeToken
      tags: [Account]
      summary: Revoke an API token
      x-access: any role
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/computers/policy:
    get:
      operationId: getPolicy
      tags: [Rules]
      summary: Read the policy
      x-access: auditor
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
          headers: {ETag: {description: The policy's version., schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: replacePolicy
      tags: [Rules]
      summary: Replace the policy
      x-access: admin
      parameters: [{name: If-Match, in: header, description: The `ETag` of the version that you edited., schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Policy"}
            example: {mode: enforce, deny: [{name: No forms, when: form.submits}], allow: ["true"], ask: [key == 'Tab']}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
          headers: {ETag: {description: The policy's version., schema: {type: string}}}
        "400":
          description: A rule does not compile, or the JSON has a mistake.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "409":
          description: There is a newer version than `If-Match` names.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/computers/policy/replay:
    post:
      operationId: replayPolicy
      tags: [Rules]
      summary: Try a policy on past decisions, without saving it
      x-access: admin
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Policy"}, example: {mode: enforce, deny: [intent == 'navigate'], allow: ["true"]}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [scanned, unchanged, wouldRefuse, wouldAsk, wouldAllow, unknown, changes, caveats]
                properties:
                  scanned: {type: integer}
                  unchanged: {type: integer}
                  wouldRefuse: {type: integer}
                  wouldAsk: {type: integer}
                  wouldAllow: {type: integer}
                  unknown: {type: integer, description: "Decisions that turn on arguments, which are not kept."}
                  changes:
                    type: array
                    items:
                      type: object
                      required: [id, at, bot, says, was, wouldBe, rule]
                      properties:
                        id: {type: string}
                        at: {type: string, format: date-time}
                        bot: {type: string}
                        says: {type: string}
                        was: {type: string}
                        wouldBe: {type: string}
                        rule: {type: string}
                    description: The latest few.
                  caveats: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/pauses:
    get:
      operationId: listPauses
      tags: [Rules]
      summary: List the pauses
      x-access: auditor
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Pauses"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: pause
      tags: [Rules]
      summary: Stop everything, one Bot or one person
      description: With neither `bot` nor `person` it pauses everything.
      x-access: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                bot: {type: string}
                person: {type: string, description: An id or an email address.}
                reason: {type: string}
              additionalProperties: false
            example: {bot: general-assistant, reason: A drill}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Pauses"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: resume
      tags: [Rules]
      summary: Lift the pause that has exactly this scope
      x-access: admin
      parameters: [{name: bot, in: query, schema: {type: string}}, {name: person, in: query, schema: {type: string}}]
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/audit-events:
    get:
      operationId: listAuditEvents
      tags: [Audit]
      summary: Search the trail, newest first
      description: A search looks for 2 s, so a part can be short or empty and still have a `nextCursor`.
      x-access: auditor
      parameters:
        - {name: eventType, in: query, description: "Any of a list, with commas.", schema: {type: string}}
        - {name: outcome, in: query, schema: {type: string, enum: [permitted, refused, asked, failed]}}
        - {name: actorUserId, in: query, schema: {type: string}}
        - {name: bot, in: query, schema: {type: string}}
        - {name: host, in: query, schema: {type: string}}
        - {name: rule, in: query, description: "Its name, or else its expression.", schema: {type: string}}
        - {name: thread, in: query, description: "Any of a list, with commas.", schema: {type: string}}
        - {name: run, in: query, schema: {type: string}}
        - {name: targetType, in: query, schema: {type: string}}
        - {name: targetId, in: query, schema: {type: string}}
        - {name: from, in: query, description: "Inclusive: an instant, or a date or local time in `zone`.", schema: {type: string}}
        - {name: to, in: query, description: As `from`., schema: {type: string}}
        - {name: zone, in: query, description: UTC by default., schema: {type: string}}
        - {name: hours, in: query, description: "The last so many, unless `from` is set.", schema: {type: integer}}
        - {name: q, in: query, description: "Up to 8 words, all of which occur in the row.", schema: {type: string}}
        - {name: limit, in: query, description: "50 by default.", schema: {type: integer, maximum: 100}}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}, maxItems: 100}
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/audit-feed:
    get:
      operationId: getAuditFeed
      tags: [Audit]
      summary: Follow the trail, oldest first
      x-access: auditor
      parameters:
        - {name: limit, in: query, description: "500 by default.", schema: {type: integer, maximum: 5000}}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [events, nextCursor]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
                  nextCursor: {type: string, description: "Always there: keep it, and send it as `cursor` to go on."}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/audit-checkpoint:
    get:
      operationId: getAuditCheckpoint
      tags: [Audit]
      summary: Get the latest signed checkpoint
      x-access: auditor
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        "409": {description: No row has been sealed yet., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/people:
    get:
      operationId: listPeople
      tags: [People]
      summary: List people
      x-access: auditor
      parameters: [{name: q, in: query, schema: {type: string}}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [people, allowedDomains]
                properties:
                  people: {type: array, items: {$ref: "#/components/schemas/Person"}, maxItems: 50}
                  allowedDomains: {type: array, items: {type: string}}
                  nextCursor: {$ref: "#/components/schemas/Cursor"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: invitePeople
      tags: [People]
      summary: Invite people
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email]
              properties:
                email: {type: string, description: "One address, or several with commas."}
                role: {$ref: "#/components/schemas/Role"}
            example: {email: buyer@example.com, role: user}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {type: object, required: [people], properties: {people: {type: array, items: {$ref: "#/components/schemas/Person"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/people/{person}/role:
    parameters: [{$ref: "#/components/parameters/person"}]
    post:
      operationId: setRole
      tags: [People]
      summary: Give somebody another role
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [role], properties: {role: {$ref: "#/components/schemas/Role"}}}
            example: {role: auditor}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
        "409":
          description: It is yourself, or an administrator whom the settings name.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/people/{person}/remove:
    parameters: [{$ref: "#/components/parameters/person"}]
    post:
      operationId: removePerson
      tags: [People]
      summary: Remove somebody
      x-access: admin
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
        "409":
          description: It is yourself, or an administrator whom the settings name.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/people/{person}/restore:
    parameters: [{$ref: "#/components/parameters/person"}]
    post:
      operationId: restorePerson
      tags: [People]
      summary: Let somebody in again
      x-access: admin
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/people/{person}/uninvite:
    parameters: [{$ref: "#/components/parameters/person"}]
    post:
      operationId: uninvitePerson
      tags: [People]
      summary: Withdraw an invitation
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/allowed-domains:
    put:
      operationId: setAllowedDomains
      tags: [People]
      summary: Choose the domains whose people need no invitation
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [domains], properties: {domains: {type: array, items: {type: string}}}}
            example: {domains: [example.com]}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/identity-providers:
    get:
      operationId: listProviders
      tags: [People]
      summary: List the registered identity providers
      x-access: auditor
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [providers]
                properties:
                  providers:
                    type: array
                    items:
                      type: object
                      required: [providerId, protocol, domain, issuer, clientId, entryPoint, callbackUrl]
                      properties:
                        providerId: {type: string}
                        protocol: {type: string, enum: [oidc, saml]}
                        domain: {type: string, description: "One, or several with commas."}
                        issuer: {type: string}
                        clientId: {type: string}
                        entryPoint: {type: string}
                        callbackUrl: {type: string}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: registerProvider
      tags: [People]
      summary: Register an OIDC or SAML provider
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [providerId, domain]
              properties:
                providerId: {type: string}
                domain: {type: string}
                issuer: {type: string, description: OIDC.}
                clientId: {type: string, description: OIDC.}
                clientSecret: {type: string, description: OIDC.}
                metadata: {type: string, description: "SAML: the XML, or its address."}
                entryPoint: {type: string, description: "SAML: another sign-in address than the metadata's."}
                adminEmail:
                  type: string
                  description: "With the first provider: the address with which the single administrator signs in from now on."
            example: {providerId: company, domain: example.com, issuer: "https://id.example.com", clientId: openbot, clientSecret: the client secret}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required: [providerId, callbackUrl]
                properties:
                  providerId: {type: string}
                  callbackUrl: {type: string}
                  token: {type: string, description: The first provider ends every sign-in link. This token replaces yours.}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/identity-providers/{provider}:
    parameters: [{$ref: "#/components/parameters/provider"}]
    delete:
      operationId: removeProvider
      tags: [People]
      summary: Remove a provider
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/scim-token:
    post:
      operationId: issueScimToken
      tags: [People]
      summary: Issue SCIM's token, in place of any earlier one
      x-access: admin
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {type: object, required: [token, url], properties: {token: {type: string, description: Shown only now.}, url: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: revokeScimToken
      tags: [People]
      summary: Turn SCIM off
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/computers:
    get:
      operationId: listComputers
      tags: [Computers and credentials]
      summary: List every computer
      x-access: auditor
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [computers]
                properties:
                  computers:
                    type: array
                    items:
                      type: object
                      required: [bot, person, browser, shell, driven, memoryBytes, diskBytes, isolation, usedAt]
                      properties:
                        bot: {type: string}
                        person: {type: string, description: Empty for a shared computer.}
                        browser: {$ref: "#/components/schemas/CompartmentState"}
                        shell: {$ref: "#/components/schemas/CompartmentState"}
                        driven: {type: boolean}
                        memoryBytes: {type: integer}
                        diskBytes: {type: integer}
                        isolation: {type: string}
                        usedAt: {type: [string, "null"], format: date-time}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/computers/{bot}/stop:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: stopComputer
      tags: [Computers and credentials]
      summary: Stop a computer, and keep its logins and files
      x-access: admin
      parameters: [{name: person, in: query, description: An id; left out for a shared computer., schema: {type: string}}]
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/computers/{bot}/reset:
    parameters: [{$ref: "#/components/parameters/bot"}]
    post:
      operationId: resetComputer
      tags: [Computers and credentials]
      summary: Erase a computer's browser profile, and keep its files
      x-access: admin
      parameters: [{name: person, in: query, description: An id; left out for a shared computer., schema: {type: string}}]
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/credentials:
    get:
      operationId: listCredentials
      tags: [Computers and credentials]
      summary: List the deployment's credentials
      x-access: auditor
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [credentials]
                properties:
                  credentials: {type: array, items: {$ref: "#/components/schemas/Credential"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createCredential
      tags: [Computers and credentials]
      summary: Store a secret, which can never be read back
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, provider, keyId, plaintext]
              properties:
                kind: {type: string, enum: [model, connector, mcp]}
                provider: {type: string}
                keyId: {type: string}
                plaintext: {type: string}
                metadata: {type: object}
            example: {kind: mcp, provider: wiki, keyId: reader, plaintext: the first wiki token}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Credential"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/credentials/{id}/rotate:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: rotateCredential
      tags: [Computers and credentials]
      summary: Replace its secret
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [plaintext], properties: {plaintext: {type: string}}}
            example: {plaintext: the second wiki token}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Credential"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/credentials/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: revokeCredential
      tags: [Computers and credentials]
      summary: Revoke it, and erase its secret
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/model:
    get:
      operationId: getModel
      tags: [Models]
      summary: Read the choice of model
      x-access: admin
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setModel
      tags: [Models]
      summary: Choose the model
      description: A choice is stored only if the model makes a test tool call.
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [provider, model]
              properties:
                provider: {type: string, enum: [openai, anthropic, google, xai, ollama, compatible]}
                model: {type: string}
                baseUrl: {type: string}
                key: {type: string}
                contextTokens: {type: integer}
            example: {provider: compatible, baseUrl: "https://models.example.com/v1", model: large}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: forgetModel
      tags: [Models]
      summary: Forget that choice, so that the settings decide again
      x-access: admin
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/usage:
    get:
      operationId: getUsage
      tags: [Models]
      summary: Read a month's tokens and cost
      x-access: auditor
      parameters: [{name: month, in: query, description: Such as 2027-01; this month by default., schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [month, total, cap, days, bots, people, models, turns]
                properties:
                  month: {type: string}
                  total: {$ref: "#/components/schemas/Usage"}
                  cap:
                    type: object
                    required: [tokens, cost, share]
                    properties:
                      tokens: {type: [integer, "null"], description: Null is no cap.}
                      cost: {type: [number, "null"], description: Null is no cap.}
                      share: {type: number, description: The part of the cap that is used.}
                  days: {type: array, items: {$ref: "#/components/schemas/Usage"}}
                  bots: {type: array, items: {$ref: "#/components/schemas/Usage"}, maxItems: 50}
                  people: {type: array, items: {$ref: "#/components/schemas/Usage"}, maxItems: 50}
                  models: {type: array, items: {$ref: "#/components/schemas/Usage"}, maxItems: 50}
                  turns: {type: array, items: {$ref: "#/components/schemas/Usage"}, maxItems: 50}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/usage/prices:
    put:
      operationId: setPrices
      tags: [Models]
      summary: Set a model's prices for a million tokens
      description: "`model` alone removes them."
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [model]
              properties:
                model: {type: string}
                input: {type: number}
                output: {type: number}
                cached: {type: number}
                cacheWrite: {type: number}
              additionalProperties: false
            example: {model: large, input: 3, output: 15}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/usage/cap:
    put:
      operationId: setCap
      tags: [Models]
      summary: Set the monthly cap
      description: A figure of 0 stops all calls. One that is left out or null is no cap of that kind.
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {tokens: {type: [number, "null"]}, cost: {type: [number, "null"]}}, additionalProperties: false}
            example: {cost: 500}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeCap
      tags: [Models]
      summary: Remove the monthly cap
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/plugins:
    get:
      operationId: listConnectors
      tags: [Connectors]
      summary: List the connectors
      x-access: auditor
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, required: [plugins], properties: {plugins: {type: array, items: {$ref: "#/components/schemas/Plugin"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addConnector
      tags: [Connectors]
      summary: Add a connector, and list its tools
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id]
              properties:
                id: {type: string, description: An id of the catalogue needs no `url`.}
                title: {type: string}
                url: {type: string}
                auth: {type: string, enum: [none, deployment-bearer, user-oauth]}
                token: {type: string}
                credentialId: {type: string}
                clientId: {type: string}
                clientSecret: {type: string}
            example: {id: wiki, title: Wiki, url: "https://wiki.example.com/mcp"}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Plugin"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/plugins/{key}:
    parameters: [{$ref: "#/components/parameters/key"}]
    delete:
      operationId: removeConnector
      tags: [Connectors]
      summary: Remove a connector
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/plugins/{key}/refresh:
    parameters: [{$ref: "#/components/parameters/key"}]
    post:
      operationId: refreshConnector
      tags: [Connectors]
      summary: List its tools again
      x-access: admin
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Plugin"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/plugins/{key}/tools/{name}:
    parameters: [{$ref: "#/components/parameters/key"}, {$ref: "#/components/parameters/name"}]
    patch:
      operationId: setToolEffect
      tags: [Connectors]
      summary: Say whether a tool reads or writes
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [effect]
              properties:
                effect: {type: string, enum: [read, write]}
                digest: {type: string, description: "The definition that you mean. If the tool has changed, the answer is 409."}
            example: {effect: read}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/plugins/{key}/tools/{name}/grants/{bot}:
    parameters: [{$ref: "#/components/parameters/key"}, {$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/bot"}]
    put:
      operationId: grantTool
      tags: [Connectors]
      summary: Grant a tool to a coworker
      x-access: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                digest: {type: string, description: "The definition that you mean. If the tool has changed, the answer is 409."}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: revokeTool
      tags: [Connectors]
      summary: Take it away
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/connectors:
    get:
      operationId: listSources
      tags: [Knowledge]
      summary: List the sources
      x-access: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [sources]
                properties:
                  sources:
                    type: array
                    items:
                      type: object
                      required: [id, type, name, roots, readers, problem, syncing, syncedAt, documents, waiting, failed]
                      properties:
                        id: {type: string}
                        type: {type: string, enum: [upload, folder, google-drive, microsoft-onedrive, samples]}
                        name: {type: string}
                        roots: {type: array, items: {type: string}}
                        readers: {type: array, items: {type: string}}
                        problem: {type: string}
                        syncing: {type: boolean}
                        syncedAt: {type: [string, "null"], format: date-time}
                        documents: {type: integer}
                        waiting: {type: integer}
                        failed: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addSource
      tags: [Knowledge]
      summary: Add a source
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type, name, readers]
              properties:
                type: {type: string, enum: [upload, folder, google-drive, microsoft-onedrive]}
                name: {type: string}
                roots: {type: array, items: {type: string}}
                readers: {type: array, items: {type: string}, description: "`all`, groups and email addresses."}
            example: {type: upload, name: Policies, readers: [all]}
      responses:
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/connectors/{source}:
    parameters: [{$ref: "#/components/parameters/source"}]
    get:
      operationId: getSource
      tags: [Knowledge]
      summary: Read a source and its files
      x-access: admin
      parameters: [{name: q, in: query, description: A part of the files' paths., schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [id, type, name, roots, readers, problem, syncing, syncedAt, documents, waiting, failed, files]
                properties:
                  id: {type: string}
                  type: {type: string, enum: [upload, folder, google-drive, microsoft-onedrive, samples]}
                  name: {type: string}
                  roots: {type: array, items: {type: string}}
                  readers: {type: array, items: {type: string}}
                  problem: {type: string}
                  syncing: {type: boolean}
                  syncedAt: {type: [string, "null"], format: date-time}
                  documents: {type: integer}
                  waiting: {type: integer}
                  failed: {type: integer}
                  files:
                    type: array
                    items:
                      type: object
                      required: [id, path, problem]
                      properties:
                        id: {type: string}
                        path: {type: string}
                        problem: {type: string}
                    maxItems: 200
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeSource
      tags: [Knowledge]
      summary: Remove a source
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/connectors/{source}/sync:
    parameters: [{$ref: "#/components/parameters/source"}]
    post:
      operationId: syncSource
      tags: [Knowledge]
      summary: Ask for a sync
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/connectors/{source}/files:
    parameters: [{$ref: "#/components/parameters/source"}]
    post:
      operationId: uploadDocument
      tags: [Knowledge]
      summary: Upload a file, in place of one of the same name
      x-access: admin
      parameters: [{name: name, in: query, required: true, description: With its extension., schema: {type: string}}]
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/connectors/{source}/files/{document}:
    parameters: [{$ref: "#/components/parameters/source"}, {$ref: "#/components/parameters/document"}]
    delete:
      operationId: deleteDocument
      tags: [Knowledge]
      summary: Delete an uploaded file
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/embedding-model:
    put:
      operationId: setEmbeddingModel
      tags: [Knowledge]
      summary: Turn on search by meaning
      description: The database needs pgvector.
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [baseUrl, model], properties: {baseUrl: {type: string}, model: {type: string}, key: {type: string}}}
            example: {baseUrl: "https://models.example.com/v1", model: embed}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeEmbeddingModel
      tags: [Knowledge]
      summary: Search by words alone
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/components:
    get:
      operationId: listComponents
      tags: [Components]
      summary: List the components
      x-access: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, required: [components], properties: {components: {type: array, items: {$ref: "#/components/schemas/Component"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/admin/components/{component}:
    parameters: [{$ref: "#/components/parameters/component"}]
    put:
      operationId: saveComponent
      tags: [Components]
      summary: Change a component's draft, or make a custom one
      description: Fields that are left out stay.
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                title: {type: string}
                description: {type: string}
                html: {type: string}
                css: {type: string}
                jsFunctions: {type: string}
                argumentSchema: {type: string, description: "JSON Schema, as text."}
                sampleArguments: {type: string, description: "JSON, as text."}
                publish: {type: boolean}
            example: {title: Greeting, description: Shows a greeting., html: "<p>Hello</p>", publish: true}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Component"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: setComponentAccess
      tags: [Components]
      summary: Turn a component, its Bots and its data functions on or off
      x-access: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                published: {type: boolean}
                bots: {type: object, additionalProperties: {type: boolean}}
                functions: {type: object, additionalProperties: {type: boolean}}
            example: {bots: {risk-analyst: false}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Component"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteComponent
      tags: [Components]
      summary: Delete a custom component
      x-access: admin
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "A token from Settings, or from `openbot login --token`."}
    agentToken: {type: apiKey, in: header, name: X-Openbot-Agent-Token}
    standardWebhook: {type: apiKey, in: header, name: Webhook-Signature, description: "Standard Webhooks, with `Webhook-Id` and `Webhook-Timestamp`."}
    githubSignature: {type: apiKey, in: header, name: X-Hub-Signature-256, description: "`sha256=` and the body's HMAC in hexadecimal."}
  parameters:
    cursor: {name: cursor, in: query, description: The previous answer's `nextCursor`., schema: {type: string}}
    bot: {name: bot, in: path, required: true, description: A coworker's id., schema: {type: string}}
    channel: {name: channel, in: path, required: true, description: A channel's id., schema: {type: string}}
    run: {name: run, in: path, required: true, description: A turn's id., schema: {type: string}}
    playbook: {name: playbook, in: path, required: true, description: A playbook's id or slug., schema: {type: string}}
    key: {name: key, in: path, required: true, description: A connector's id., schema: {type: string}}
    person: {name: person, in: path, required: true, description: A person's id., schema: {type: string}}
    skill: {name: skill, in: path, required: true, description: A skill's slug., schema: {type: string}}
    name: {name: name, in: path, required: true, description: The tool's name at its server., schema: {type: string}}
    tool: {name: tool, in: path, required: true, description: A tool's name., schema: {type: string}}
    source: {name: source, in: path, required: true, description: A source's id., schema: {type: string}}
    document: {name: document, in: path, required: true, description: A file's id., schema: {type: string}}
    component: {name: component, in: path, required: true, description: A component's name., schema: {type: string}}
    provider: {name: provider, in: path, required: true, description: A provider's id., schema: {type: string}}
    token: {name: token, in: path, required: true, description: A token's id., schema: {type: string}}
    batch: {name: batch, in: path, required: true, description: A batch's id., schema: {type: string}}
    routine: {name: routine, in: path, required: true, description: A routine's id., schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Error: {description: A failure. api.md lists the statuses., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: A sentence for a person to read.}
    Cursor: {type: string, description: Send it as `cursor` for the next part. The last part has none.}
    Created:
      type: object
      required: [id]
      properties:
        id: {type: string}
    Started:
      type: object
      required: [runId]
      properties:
        runId: {type: string}
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [ok]}
    Role: {type: string, enum: [user, admin, auditor]}
    Person:
      type: object
      required: [id, email, name, role, groups, signedInAt, removedAt]
      properties:
        id: {type: string}
        email: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        groups: {type: array, items: {type: string}}
        signedInAt: {type: [string, "null"], format: date-time, description: Null for somebody who is invited and has not come yet.}
        removedAt: {type: [string, "null"], format: date-time}
    Me:
      type: object
      required: [id, email, name, role, groups, signedInAt, removedAt, theme, timezone, instructions]
      properties:
        id: {type: string}
        email: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        groups: {type: array, items: {type: string}}
        signedInAt: {type: [string, "null"], format: date-time, description: Null for somebody who is invited and has not come yet.}
        removedAt: {type: [string, "null"], format: date-time}
        theme: {type: string, enum: ["", light, dark], description: Empty for the device's own.}
        timezone: {type: string, description: Such as Europe/Paris.}
        instructions: {type: string, maxLength: 4000, description: What every coworker is told when it works for you.}
    Run:
      type: object
      required: [id, channelId, status]
      properties:
        id: {type: string}
        channelId: {type: string}
        status: {type: string, enum: [queued, running, waiting, succeeded, failed, stopped]}
        error: {type: string}
    Member:
      type: object
      properties:
        person: {type: string, description: An id or an email address.}
        agentId: {type: string}
      description: One of the two.
    Message:
      type: object
      required: [id, role]
      properties:
        id: {type: string}
        role: {type: string, enum: [user, assistant, tool, system, developer, reasoning, activity]}
        content: {description: Text; or a list of parts; or an activity's object.}
        name: {type: string, description: "Who wrote it, on another member's message."}
        toolCalls:
          type: array
          items:
            type: object
            required: [id, type, function]
            properties:
              id: {type: string}
              type: {type: string, enum: [function]}
              function:
                type: object
                required: [name, arguments]
                properties:
                  name: {type: string}
                  arguments: {type: string, description: "JSON, as text."}
            additionalProperties: true
        toolCallId: {type: string}
        error: {type: string}
      additionalProperties: true
      description: A message of the AG-UI protocol.
    ToolResult:
      type: object
      properties:
        ok: {type: boolean}
        error: {type: string, description: On a failure.}
        reason: {type: string}
        refused: {type: boolean}
        rule: {description: "The rule that refused, if one did."}
        approvalId: {type: string}
        staleRefs: {type: boolean}
        humanHasControl: {type: boolean}
        stopped: {type: boolean}
        outcomeUnknown: {type: boolean}
        image: {type: string, description: A JPEG in base64.}
      additionalProperties: true
      description: What a model would read. Each tool adds fields of its own.
    Control:
      type: object
      required: [holder, mine]
      properties:
        holder: {type: string, enum: [human, bot]}
        since: {type: string, format: date-time}
        mine: {type: boolean, description: Whether you are the one who drives.}
    Approval:
      type: object
      required: [id, kind, status, botId, channelId, runId, tool, says, message, host, rules, fields, adminOnly, note, createdAt, expiresAt]
      properties:
        id: {type: string}
        kind: {type: string, enum: [action, help, secret, question, decision, choice, interrupt]}
        status: {type: string, enum: [pending, acting, approved, declined, lapsed]}
        botId: {type: string}
        channelId: {type: string, description: Empty for a call through the API.}
        runId: {type: string}
        tool: {type: string}
        says: {type: string, description: The action in plain words.}
        message: {type: string, description: "The rule's message, or the Bot's question."}
        host: {type: string}
        rules: {type: array, items: {type: string}}
        fields:
          type: array
          items: {type: object, required: [label, value], properties: {label: {type: string}, value: {type: string}}}
          description: Such as what a form would send, while it is open.
        adminOnly: {type: boolean}
        note: {type: string}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        about: {type: string}
        options:
          type: array
          items: {type: object, required: [id, label], properties: {id: {type: string}, label: {type: string}, description: {type: string}}}
        schema: {description: The JSON Schema of an interrupt's answer.}
        result: {$ref: "#/components/schemas/ToolResult", description: "Once the call has run, for the person whose call it was."}
    Visibility: {type: string, enum: [private, public]}
    Coworker:
      type: object
      required: [id, owner, canManage, hasKey, hidden, awaitsApproval, awaitsConsent, name, title, roleDescription, systemPrompt, visibility, computer, type, model, endpoint, withheld, skills]
      properties:
        version: {type: string, description: "Send it back with a change, which is then a 409 if it would undo a later one."}
        id: {type: string}
        owner: {type: string, description: The owner's name; empty for a coworker of the tenant package.}
        canManage: {type: boolean}
        hasKey: {type: boolean}
        hidden: {type: boolean}
        awaitsApproval: {type: boolean, description: An administrator has yet to approve its host.}
        awaitsConsent: {type: boolean, description: "Its endpoint has changed, and you have yet to agree."}
        name: {type: string}
        title: {type: string}
        roleDescription: {type: string}
        systemPrompt: {type: string}
        visibility: {$ref: "#/components/schemas/Visibility"}
        computer: {type: string, enum: [personal, shared]}
        type: {type: string, enum: [built-in, remote-ag-ui]}
        model: {type: string}
        endpoint: {type: string, description: "Only its origin, unless you manage the coworker."}
        withheld: {type: array, items: {type: string}}
        skills: {type: array, items: {type: string}}
    NewCoworker:
      type: object
      required: [name, title, roleDescription]
      properties:
        name: {type: string, maxLength: 80}
        title: {type: string, maxLength: 120}
        roleDescription: {type: string, maxLength: 1000}
        systemPrompt: {type: string, maxLength: 100000}
        visibility: {$ref: "#/components/schemas/Visibility"}
        computer: {type: string, enum: [personal, shared]}
        type: {type: string, enum: [built-in, remote-ag-ui], description: Follows from `endpoint` if it is left out.}
        model: {type: string, description: "For a built-in coworker: another model of the connected provider."}
        endpoint: {type: string}
        auth:
          type: object
          required: [value]
          properties:
            header: {type: string, description: "`Authorization` by default."}
            value: {type: string, description: Empty to remove the stored header.}
          description: Never read back.
        withheld: {type: array, items: {type: string}, description: Families of tools that it is not offered.}
        skills: {type: array, items: {type: string}}
    CoworkerChange:
      type: object
      properties:
        version: {type: string, description: "Send it back with a change, which is then a 409 if it would undo a later one."}
        name: {type: string, maxLength: 80}
        title: {type: string, maxLength: 120}
        roleDescription: {type: string, maxLength: 1000}
        systemPrompt: {type: string, maxLength: 100000}
        visibility: {$ref: "#/components/schemas/Visibility"}
        computer: {type: string, enum: [personal, shared]}
        type: {type: string, enum: [built-in, remote-ag-ui], description: Follows from `endpoint` if it is left out.}
        model: {type: string, description: "For a built-in coworker: another model of the connected provider."}
        endpoint: {type: string}
        auth:
          type: object
          properties:
            header: {type: string, description: "`Authorization` by default."}
            value: {type: string, description: "Empty to remove the stored header; leave it out to change only the name."}
          description: Never read back.
        withheld: {type: array, items: {type: string}, description: Families of tools that it is not offered.}
        skills: {type: array, items: {type: string}}
    Skill:
      type: object
      required: [slug, title, summary, instructions, tools, global]
      properties:
        slug: {type: string}
        title: {type: string, maxLength: 120}
        summary: {type: string, maxLength: 200}
        instructions: {type: string, maxLength: 100000}
        tools: {type: array, items: {type: string}, maxItems: 100, description: Each as `connector/tool`.}
        global: {type: boolean, description: For everybody. Only an administrator may set it.}
    Routine:
      type: object
      required: [id, agentId, channelId, instruction, cron, timezone, schedule, next, enabled, catchUp, failures, webhook, writtenByBot, seen]
      properties:
        version: {type: string, description: "Send it back with a change, which is then a 409 if it would undo a later one."}
        offReason: {type: string, description: "Why the server switched it off, if it did."}
        id: {type: string}
        agentId: {type: string}
        channelId: {type: string}
        instruction: {type: string}
        cron: {type: string}
        timezone: {type: string}
        schedule: {type: string, description: In words.}
        next: {type: array, items: {type: string, format: date-time}}
        enabled: {type: boolean}
        catchUp: {type: boolean}
        failures: {type: integer, description: In a row.}
        webhook: {type: boolean}
        writtenByBot: {type: boolean}
        seen:
          type: object
          properties:
            hosts: {type: array, items: {type: string}}
            servers: {type: array, items: {type: string}}
            kinds: {type: array, items: {type: string}}
          description: What the thread that wrote it had read. Each run starts with it.
    Step:
      type: object
      required: [do]
      properties:
        do:
          type: string
          enum: [open, click, fill, type, choose, key, username, password, code, upload, wait, wait-gone, double-click, right-click, hover, scroll, accept, dismiss, back, close-tab, pdf, help, write, append, run]
        role: {type: string}
        name: {type: string, description: "The control's name, or a file's path."}
        row: {type: string, description: The text of another cell in its row.}
        heading: {type: string}
        form: {type: string}
        value: {type: string}
      description: Any text may hold `{{parameter}}`.
    Playbook:
      type: object
      required: [id, name, slug, agentId, parameters, steps]
      properties:
        version: {type: string, description: "Send it back with a change, which is then a 409 if it would undo a later one."}
        id: {type: string, description: Empty in a draft.}
        name: {type: string}
        slug: {type: string}
        agentId: {type: string}
        parameters: {type: array, items: {type: object, required: [name, default], properties: {name: {type: string}, default: {type: string}}}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        notes: {type: array, items: {type: string}, description: What a draft had to leave out or change.}
    NewPlaybook:
      type: object
      required: [name, agentId, steps]
      properties:
        version: {type: string, description: "Send it back with a change, which is then a 409 if it would undo a later one."}
        name: {type: string}
        agentId: {type: string}
        parameters: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, default: {type: string}}}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}, maxItems: 150}
    Batch:
      type: object
      required: [id, going, total, begun, finished, rows]
      properties:
        id: {type: string}
        going: {type: boolean}
        total: {type: integer}
        begun: {type: integer}
        finished: {type: integer}
        rows:
          type: array
          items:
            type: object
            required: [line, values, status, reason, runId]
            properties:
              line: {type: integer}
              values: {type: object, additionalProperties: {type: string}}
              status: {type: string, description: As for a run of the playbook; empty until the row is begun.}
              reason: {type: string}
              runId: {type: string}
          maxItems: 100
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    Rule:
      description: A condition in CEL, alone or with what people are told.
      oneOf:
        - {type: string}
        - {type: object, required: [when], properties: {name: {type: string, maxLength: 120}, when: {type: string}, message: {type: string, maxLength: 1000}, approver: {type: string, description: "`admin`, in an `ask` rule that only an administrator may answer."}}, additionalProperties: false}
    Policy:
      type: object
      required: [mode]
      properties:
        mode: {type: string, enum: [enforce, dry-run]}
        deny: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        allow: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        ask: {type: array, items: {$ref: "#/components/schemas/Rule"}}
      additionalProperties: false
      description: At most 2,000 rules of 8 KB each.
    AuditEvent:
      type: object
      required: [id, createdAt, eventType, targetType, payload]
      properties:
        id: {type: string}
        position: {type: integer, description: Its place in the Merkle log; in the feed only.}
        createdAt: {type: string, format: date-time}
        eventType: {type: string}
        actorUserId: {type: string}
        bot: {type: string}
        thread: {type: string}
        run: {type: string}
        initiatorKind: {type: string}
        initiatorId: {type: string}
        targetType: {type: string}
        targetId: {type: string}
        tool: {type: string}
        verdict: {type: string, enum: [allow, deny, ask]}
        rule: {type: string}
        host: {type: string}
        decisionId: {type: string, description: The decision of which this row is the outcome or the picture.}
        outcome: {type: string}
        erased: {type: boolean}
        payload: {type: object}
    Pauses:
      type: object
      required: [pauses]
      properties:
        pauses:
          type: array
          items:
            type: object
            required: [bot, person, reason, startedBy, startedAt]
            properties:
              bot: {type: string, description: Empty for every Bot.}
              person: {type: string, description: Empty for everybody.}
              reason: {type: string}
              startedBy: {type: string}
              startedAt: {type: string, format: date-time}
    Credential:
      type: object
      required: [id, kind, provider, keyId, metadata, createdAt, rotatedAt, revokedAt]
      properties:
        id: {type: string}
        kind: {type: string}
        provider: {type: string}
        keyId: {type: string}
        metadata: {type: object}
        createdAt: {type: string, format: date-time}
        rotatedAt: {type: [string, "null"], format: date-time}
        revokedAt: {type: [string, "null"], format: date-time}
    Model:
      type: object
      required: [provider, baseUrl, model, ready, hasKey]
      properties:
        provider: {type: string}
        baseUrl: {type: string}
        model: {type: string}
        ready: {type: boolean}
        hasKey: {type: boolean}
    Usage:
      type: object
      required: [id, calls, inputTokens, cachedTokens, outputTokens]
      properties:
        id: {type: string, description: "The day, Bot, person, model or turn."}
        calls: {type: integer}
        estimatedCalls: {type: integer, description: "The calls whose tokens are estimated, if any."}
        inputTokens: {type: integer}
        cachedTokens: {type: integer}
        outputTokens: {type: integer}
        cost: {type: number, description: Only where a price is known.}
    Plugin:
      type: object
      required: [id, title, host, auth, checkedAt, problem, tools]
      properties:
        id: {type: string}
        title: {type: string}
        host: {type: string}
        auth: {type: string, enum: [none, deployment-bearer, user-oauth]}
        checkedAt: {type: [string, "null"], format: date-time}
        problem: {type: string, description: Why its tools could not be listed.}
        tools:
          type: array
          items:
            type: object
            required: [name, offeredAs, definition, digest, effect, withdrawn, grants]
            properties:
              name: {type: string}
              offeredAs: {type: string}
              definition: {type: object, description: As its server gave it.}
              digest: {type: string}
              effect: {type: string, enum: [read, write]}
              withdrawn: {type: boolean}
              grants: {type: array, items: {type: object, required: [bot, lapsed], properties: {bot: {type: string}, lapsed: {type: boolean}}}}
    Component:
      type: object
      required: [name, title, description, published, revision, draft, withheldFrom, functions, sampleArguments]
      properties:
        name: {type: string}
        title: {type: string}
        description: {type: string}
        published: {type: boolean}
        revision: {type: integer}
        draft:
          type: object
          properties:
            title: {type: string}
            description: {type: string}
            html: {type: string}
            css: {type: string}
            jsFunctions: {type: string}
            argumentSchema: {type: string, description: "JSON Schema, as text."}
            sampleArguments: {type: string, description: "JSON, as text."}
        withheldFrom: {type: array, items: {type: string}, description: Bots.}
        functions: {type: array, items: {type: string}, description: The data functions that it may call.}
        sampleArguments: {type: object}
    CompartmentState: {type: string, enum: [stopped, starting, running, stopping]}
    Handoff:
      type: object
      required: [from, to]
      properties:
        from: {type: string}
        to: {type: string}
