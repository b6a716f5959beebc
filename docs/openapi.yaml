# Generated from handlers/api by `make generate`. Do not edit.
components:
  parameters:
    batch:
      description: A batch's id.
      in: path
      name: batch
      required: true
      schema:
        type: string
    bot:
      description: A coworker's id.
      in: path
      name: bot
      required: true
      schema:
        type: string
    channel:
      description: A channel's id.
      in: path
      name: channel
      required: true
      schema:
        type: string
    component:
      description: A component's name.
      in: path
      name: component
      required: true
      schema:
        type: string
    document:
      description: A file's id.
      in: path
      name: document
      required: true
      schema:
        type: string
    given:
      description: A given file's id.
      in: path
      name: given
      required: true
      schema:
        type: string
    id:
      in: path
      name: id
      required: true
      schema:
        type: string
    idempotencyKey:
      description: A retry with the same key gets the first answer, and does not act again. See api.md.
      in: header
      name: Idempotency-Key
      schema:
        maxLength: 255
        minLength: 1
        type: string
    item:
      description: A queued message's id.
      in: path
      name: item
      required: true
      schema:
        type: string
    key:
      description: A connector's id.
      in: path
      name: key
      required: true
      schema:
        type: string
    name:
      description: The tool's name at its server.
      in: path
      name: name
      required: true
      schema:
        type: string
    person:
      description: A person's id.
      in: path
      name: person
      required: true
      schema:
        type: string
    playbook:
      description: A playbook's id or slug.
      in: path
      name: playbook
      required: true
      schema:
        type: string
    provider:
      description: A provider's id.
      in: path
      name: provider
      required: true
      schema:
        type: string
    routine:
      description: A routine's id.
      in: path
      name: routine
      required: true
      schema:
        type: string
    run:
      description: A turn's id.
      in: path
      name: run
      required: true
      schema:
        type: string
    skill:
      description: A skill's slug.
      in: path
      name: skill
      required: true
      schema:
        type: string
    source:
      description: A source's id.
      in: path
      name: source
      required: true
      schema:
        type: string
    token:
      description: A token's id.
      in: path
      name: token
      required: true
      schema:
        type: string
    tool:
      description: A tool's name.
      in: path
      name: tool
      required: true
      schema:
        type: string
  responses:
    Error:
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
      description: A failure. api.md lists the statuses.
  schemas:
    ActivePause:
      properties:
        bot:
          description: Empty for every coworker.
          type: string
        person:
          description: Empty for everybody.
          type: string
        reason:
          type: string
        startedAt:
          format: date-time
          type: string
        startedBy:
          type: string
      required:
        - bot
        - person
        - reason
        - startedBy
        - startedAt
      type: object
    AdvanceApproval:
      properties:
        batch:
          type: string
        consequences:
          items:
            type: string
          type: array
        most:
          description: For each day of a routine, or for the whole batch.
          format: int64
          type: integer
        routine:
          description: The id of a routine of yours. Give this or batch.
          type: string
        rule:
          description: The name of the ask rule that it answers.
          type: string
        site:
          description: Covers its subdomains.
          type: string
      required:
        - rule
        - site
        - most
      type: object
    AgentHost:
      properties:
        agents:
          format: int64
          type: integer
        approved:
          type: boolean
        host:
          type: string
      required:
        - host
        - approved
        - agents
      type: object
    AgentHostChange:
      additionalProperties: false
      properties:
        approved:
          description: True by default.
          type: boolean
        host:
          description: With its port.
          type: string
      required:
        - host
      type: object
    AgentHostList:
      properties:
        hosts:
          items:
            $ref: "#/components/schemas/AgentHost"
          type: array
      required:
        - hosts
      type: object
    AllowedDomains:
      properties:
        domains:
          items:
            type: string
          type: array
      required:
        - domains
      type: object
    ApiKey:
      properties:
        bots:
          items:
            type: string
          type: array
        host:
          type: string
        id:
          type: string
        variable:
          type: string
      required:
        - id
        - host
        - variable
        - bots
      type: object
    ApiKeyList:
      properties:
        apiKeys:
          items:
            $ref: "#/components/schemas/ApiKey"
          type: array
      required:
        - apiKeys
      type: object
    ApiKeyUsers:
      properties:
        bots:
          items:
            type: string
          type: array
      required:
        - bots
      type: object
    Approval:
      properties:
        about:
          type: string
        adminOnly:
          type: boolean
        botId:
          type: string
        channelId:
          description: Empty for a call through the API.
          type: string
        consequences:
          description: What it would do that cannot be taken back, while it is open.
          items:
            type: string
          type: array
        createdAt:
          format: date-time
          type: string
        expiresAt:
          format: date-time
          type: string
        fields:
          description: Such as what a form would send, while it is open.
          items:
            $ref: "#/components/schemas/Field"
          type: array
        host:
          type: string
        id:
          type: string
        kind:
          enum:
            - action
            - help
            - secret
            - question
            - decision
            - choice
            - interrupt
          type: string
        message:
          description: The rule's message, or the coworker's question.
          type: string
        note:
          type: string
        options:
          items:
            $ref: "#/components/schemas/Option"
          type: array
        result:
          $ref: "#/components/schemas/ToolResult"
          description: Once the call has run, for the person whose call it was.
        rules:
          items:
            type: string
          type: array
        runId:
          type: string
        says:
          description: The action in plain words.
          type: string
        schema:
          description: The JSON Schema of an interrupt's answer.
        status:
          enum:
            - pending
            - acting
            - approved
            - declined
            - lapsed
          type: string
        tool:
          type: string
      required:
        - id
        - kind
        - status
        - botId
        - channelId
        - runId
        - tool
        - says
        - message
        - host
        - rules
        - fields
        - adminOnly
        - consequences
        - note
        - createdAt
        - expiresAt
      type: object
    ApprovalAnswer:
      properties:
        decision:
          enum:
            - approved
            - declined
          type: string
        forTurn:
          description: Also approves the like for the rest of the turn.
          type: boolean
        most:
          description: How many more for next, or how many a day for always.
          format: int64
          type: integer
        note:
          type: string
        scope:
          description: Also gives a standing approval.
          enum:
            - turn
            - next
            - conversation
            - always
          type: string
        secret:
          description: What a request for a secret asks for.
          type: string
      required:
        - decision
      type: object
    ApprovalList:
      properties:
        approvals:
          items:
            $ref: "#/components/schemas/Approval"
          maxItems: 200
          type: array
      required:
        - approvals
      type: object
    AuditEvent:
      properties:
        actorUserId:
          type: string
        bot:
          type: string
        createdAt:
          format: date-time
          type: string
        decisionId:
          description: The decision whose outcome or picture this row is.
          type: string
        erased:
          type: boolean
        eventType:
          type: string
        host:
          type: string
        id:
          type: string
        initiatorId:
          type: string
        initiatorKind:
          type: string
        outcome:
          type: string
        payload:
          additionalProperties: {}
          type: object
        position:
          description: Its place in the Merkle log; in the feed only.
          format: int64
          type: integer
        rule:
          type: string
        run:
          type: string
        targetId:
          type: string
        targetType:
          type: string
        thread:
          type: string
        tool:
          type: string
        verdict:
          enum:
            - allow
            - deny
            - ask
          type: string
      required:
        - id
        - createdAt
        - eventType
        - targetType
        - payload
      type: object
    AuditEventList:
      properties:
        events:
          items:
            $ref: "#/components/schemas/AuditEvent"
          maxItems: 100
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - events
      type: object
    AuditFeed:
      properties:
        events:
          items:
            $ref: "#/components/schemas/AuditEvent"
          type: array
        nextCursor:
          description: "Always there: keep it, and send it as cursor to go on."
          type: string
      required:
        - events
        - nextCursor
      type: object
    Auth:
      properties:
        header:
          description: Authorization by default.
          type: string
        value:
          description: Empty to remove the stored header; left out to change only its name.
          type: string
      type: object
    Batch:
      properties:
        begun:
          format: int64
          type: integer
        finished:
          format: int64
          type: integer
        going:
          type: boolean
        id:
          type: string
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
        rows:
          items:
            $ref: "#/components/schemas/BatchRow"
          maxItems: 100
          type: array
        total:
          format: int64
          type: integer
      required:
        - id
        - going
        - total
        - begun
        - finished
        - rows
      type: object
    BatchRow:
      properties:
        line:
          format: int32
          type: integer
        reason:
          type: string
        runId:
          type: string
        status:
          description: As for a run of the playbook; empty until the row is begun.
          type: string
        values:
          additionalProperties:
            type: string
          type: object
      required:
        - line
        - values
        - status
        - reason
        - runId
      type: object
    Callback:
      properties:
        args:
          additionalProperties: {}
          type: object
        name:
          type: string
        run:
          description: The run input's forwardedProps.openbotRun, untouched.
          type: string
      required:
        - name
        - run
      type: object
    CallbackReply:
      properties:
        isError:
          type: boolean
        text:
          description: That of a refusal begins with 'Refused.'
          type: string
      required:
        - text
        - isError
      type: object
    CallbackToken:
      properties:
        token:
          description: Shown only now.
          type: string
      required:
        - token
      type: object
    ChangeList:
      properties:
        changes:
          items:
            $ref: "#/components/schemas/FileChange"
          type: array
        expired:
          description: The turn changed files, but its checkpoint is no longer kept.
          type: boolean
        incomplete:
          description: The workspace could not be listed, so changes may be missing.
          type: boolean
      required:
        - changes
        - incomplete
        - expired
      type: object
    Channel:
      properties:
        agents:
          description: The first answers you.
          items:
            $ref: "#/components/schemas/ChannelCoworker"
          type: array
        archived:
          type: boolean
        id:
          type: string
        model:
          description: The model chosen for its built-in coworkers.
          type: string
        models:
          description: Those that it can choose.
          items:
            type: string
          type: array
        name:
          type: string
        ownerId:
          type: string
        people:
          items:
            $ref: "#/components/schemas/ChannelPerson"
          type: array
        pinned:
          type: boolean
        title:
          type: string
        unread:
          type: boolean
      required:
        - ownerId
        - pinned
        - archived
        - unread
        - agents
        - people
        - id
        - name
        - title
      type: object
    ChannelChange:
      properties:
        archived:
          type: boolean
        model:
          description: One of the channel's models, or empty for the usual one.
          type: string
        pinned:
          type: boolean
        title:
          type: string
        unread:
          type: boolean
      type: object
    ChannelCoworker:
      properties:
        id:
          type: string
        name:
          type: string
      required:
        - id
        - name
      type: object
    ChannelExport:
      properties:
        items:
          items:
            $ref: "#/components/schemas/ExportedItem"
          type: array
        title:
          type: string
      required:
        - title
        - items
      type: object
    ChannelList:
      properties:
        channels:
          items:
            $ref: "#/components/schemas/ChannelSummary"
          maxItems: 100
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - channels
      type: object
    ChannelName:
      properties:
        id:
          type: string
        name:
          type: string
        title:
          type: string
      required:
        - id
        - name
        - title
      type: object
    ChannelPerson:
      properties:
        email:
          type: string
        id:
          type: string
        name:
          type: string
        unusableAgentIds:
          description: The channel's coworkers that they may not use.
          items:
            type: string
          type: array
      required:
        - id
        - name
        - email
        - unusableAgentIds
      type: object
    ChannelSummary:
      properties:
        activeAt:
          format: date-time
          type: string
        agentId:
          type: string
        id:
          type: string
        name:
          type: string
        pinned:
          type: boolean
        shared:
          type: boolean
        status:
          description: That of your open turn.
          enum:
            - idle
            - queued
            - running
            - waiting
          type: string
        title:
          type: string
        unread:
          type: boolean
      required:
        - agentId
        - activeAt
        - status
        - pinned
        - unread
        - shared
        - id
        - name
        - title
      type: object
    Component:
      properties:
        description:
          type: string
        draft:
          $ref: "#/components/schemas/ComponentDefinition"
        functions:
          description: The data functions that it may call.
          items:
            type: string
          type: array
        name:
          type: string
        published:
          type: boolean
        revision:
          format: int32
          type: integer
        sampleArguments:
          additionalProperties: {}
          type: object
        title:
          type: string
        withheldFrom:
          description: Coworkers.
          items:
            type: string
          type: array
      required:
        - name
        - title
        - description
        - published
        - revision
        - draft
        - withheldFrom
        - functions
        - sampleArguments
      type: object
    ComponentAccess:
      properties:
        bots:
          additionalProperties:
            type: boolean
          type: object
        functions:
          additionalProperties:
            type: boolean
          type: object
        published:
          type: boolean
      type: object
    ComponentChange:
      properties:
        argumentSchema:
          description: JSON Schema, as text.
          type: string
        css:
          type: string
        description:
          type: string
        html:
          type: string
        jsFunctions:
          type: string
        publish:
          type: boolean
        sampleArguments:
          description: JSON, as text.
          type: string
        title:
          type: string
      type: object
    ComponentDefinition:
      properties:
        argumentSchema:
          description: JSON Schema, as text.
          type: string
        css:
          type: string
        description:
          type: string
        html:
          type: string
        jsFunctions:
          type: string
        sampleArguments:
          description: JSON, as text.
          type: string
        title:
          type: string
      type: object
    ComponentList:
      properties:
        components:
          items:
            $ref: "#/components/schemas/Component"
          type: array
      required:
        - components
      type: object
    ComputerList:
      properties:
        computers:
          items:
            $ref: "#/components/schemas/ComputerStatus"
          type: array
      required:
        - computers
      type: object
    ComputerStatus:
      properties:
        bot:
          type: string
        browser:
          enum:
            - stopped
            - starting
            - running
            - stopping
          type: string
        diskBytes:
          format: int64
          type: integer
        driven:
          type: boolean
        isolation:
          type: string
        memoryBytes:
          format: int64
          type: integer
        person:
          description: Empty for a shared computer.
          type: string
        shell:
          enum:
            - stopped
            - starting
            - running
            - stopping
          type: string
        usedAt:
          format: date-time
          type:
            - string
            - "null"
      required:
        - bot
        - person
        - browser
        - shell
        - driven
        - memoryBytes
        - diskBytes
        - isolation
        - usedAt
      type: object
    Conflict:
      properties:
        overwritable:
          type: boolean
        path:
          type: string
        reason:
          type: string
      required:
        - path
        - reason
        - overwritable
      type: object
    ConnectionTest:
      properties:
        agentId:
          description: Lends that coworker's endpoint and stored header.
          type: string
        endpoint:
          type: string
        headers:
          additionalProperties:
            type: string
          type: object
      type: object
    ConnectorList:
      properties:
        plugins:
          items:
            $ref: "#/components/schemas/Plugin"
          type: array
      required:
        - plugins
      type: object
    ConnectorTool:
      properties:
        definition:
          $ref: "#/components/schemas/Definition"
          description: As its server gave it.
        digest:
          type: string
        effect:
          enum:
            - read
            - write
          type: string
        grants:
          items:
            $ref: "#/components/schemas/ToolGrant"
          type: array
        name:
          type: string
        offeredAs:
          type: string
        withdrawn:
          type: boolean
      required:
        - name
        - offeredAs
        - definition
        - digest
        - effect
        - withdrawn
        - grants
      type: object
    Control:
      properties:
        holder:
          enum:
            - human
            - bot
          type: string
        mine:
          description: Whether you are the one who drives.
          type: boolean
        since:
          format: date-time
          type: string
      required:
        - holder
        - mine
      type: object
    ControlChange:
      properties:
        holder:
          enum:
            - human
            - bot
          type: string
      required:
        - holder
      type: object
    Coworker:
      properties:
        auth:
          $ref: "#/components/schemas/Auth"
          description: Never read back.
          writeOnly: true
        awaitsApproval:
          description: An administrator has yet to approve its host.
          type: boolean
        awaitsConsent:
          description: Its endpoint has changed, and you have yet to agree.
          type: boolean
        canManage:
          type: boolean
        computer:
          enum:
            - personal
            - shared
          type: string
        endpoint:
          description: Only its origin, unless you manage the coworker.
          type: string
        hasKey:
          type: boolean
        hidden:
          type: boolean
        id:
          type: string
        model:
          description: "For a built-in coworker: another model of the connected provider."
          type: string
        name:
          maxLength: 80
          type: string
        owner:
          description: The owner's name; empty for a coworker of the tenant package.
          type: string
        roleDescription:
          maxLength: 1000
          type: string
        skills:
          items:
            type: string
          type: array
        systemPrompt:
          maxLength: 100000
          type: string
        title:
          maxLength: 120
          type: string
        type:
          description: Follows from the endpoint if left out.
          enum:
            - built-in
            - remote-ag-ui
          type: string
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
        visibility:
          enum:
            - private
            - public
          type: string
        withheld:
          description: Families of tools that it is not offered.
          items:
            type: string
          type: array
      required:
        - id
        - owner
        - canManage
        - hasKey
        - hidden
        - awaitsApproval
        - awaitsConsent
        - name
        - title
        - roleDescription
        - systemPrompt
        - visibility
        - computer
        - type
        - model
        - endpoint
        - withheld
        - skills
      type: object
    CoworkerChange:
      properties:
        auth:
          $ref: "#/components/schemas/Auth"
          description: Never read back.
          writeOnly: true
        computer:
          enum:
            - personal
            - shared
          type: string
        endpoint:
          description: Only its origin, unless you manage the coworker.
          type: string
        model:
          description: "For a built-in coworker: another model of the connected provider."
          type: string
        name:
          maxLength: 80
          type: string
        roleDescription:
          maxLength: 1000
          type: string
        skills:
          items:
            type: string
          type: array
        systemPrompt:
          maxLength: 100000
          type: string
        title:
          maxLength: 120
          type: string
        type:
          description: Follows from the endpoint if left out.
          enum:
            - built-in
            - remote-ag-ui
          type: string
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
        visibility:
          enum:
            - private
            - public
          type: string
        withheld:
          description: Families of tools that it is not offered.
          items:
            type: string
          type: array
      type: object
    CoworkerList:
      properties:
        agents:
          items:
            $ref: "#/components/schemas/CoworkerSummary"
          maxItems: 200
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - agents
      type: object
    CoworkerName:
      properties:
        id:
          type: string
        name:
          type: string
        roleDescription:
          type: string
        title:
          type: string
      required:
        - id
        - name
        - title
        - roleDescription
      type: object
    CoworkerSummary:
      properties:
        awaitsApproval:
          description: An administrator has yet to approve its host.
          type: boolean
        awaitsConsent:
          description: Its endpoint has changed, and you have yet to agree.
          type: boolean
        canManage:
          type: boolean
        hasKey:
          type: boolean
        hidden:
          type: boolean
        id:
          type: string
        name:
          type: string
        owner:
          description: The owner's name; empty for a coworker of the tenant package.
          type: string
        roleDescription:
          type: string
        title:
          type: string
        visibility:
          enum:
            - private
            - public
          type: string
      required:
        - visibility
        - id
        - name
        - title
        - roleDescription
        - owner
        - canManage
        - hasKey
        - hidden
        - awaitsApproval
        - awaitsConsent
      type: object
    Created:
      properties:
        id:
          type: string
      required:
        - id
      type: object
    CreatedSkill:
      properties:
        slug:
          type: string
      required:
        - slug
      type: object
    CreatedToken:
      properties:
        id:
          type: string
        token:
          description: Shown only now.
          type: string
      required:
        - id
        - token
      type: object
    Credential:
      properties:
        createdAt:
          format: date-time
          type: string
        id:
          type: string
        keyId:
          type: string
        kind:
          type: string
        metadata:
          additionalProperties: {}
          type: object
        provider:
          type: string
        revokedAt:
          format: date-time
          type:
            - string
            - "null"
        rotatedAt:
          format: date-time
          type:
            - string
            - "null"
      required:
        - id
        - kind
        - provider
        - keyId
        - metadata
        - createdAt
        - rotatedAt
        - revokedAt
      type: object
    CredentialList:
      properties:
        credentials:
          items:
            $ref: "#/components/schemas/Credential"
          type: array
      required:
        - credentials
      type: object
    Definition:
      properties:
        description:
          type: string
        destructiveHint:
          type: boolean
        inputSchema: {}
        name:
          type: string
        outputSchema: {}
        readOnlyHint:
          type: boolean
        title:
          type: string
      required:
        - name
        - inputSchema
      type: object
    EffectChange:
      properties:
        digest:
          description: The definition that you mean. If it has changed, the answer is 409.
          type: string
        effect:
          enum:
            - read
            - write
          type: string
      required:
        - effect
      type: object
    EmbeddingModel:
      properties:
        baseUrl:
          type: string
        key:
          type: string
        model:
          type: string
      required:
        - baseUrl
        - model
      type: object
    Error:
      properties:
        error:
          description: A sentence for a person to read.
          type: string
        outcomeUnknown:
          description: The request may or may not have acted.
          type: boolean
      required:
        - error
      type: object
    ExportedItem:
      properties:
        arguments:
          type: string
        at:
          format: date-time
          type: string
        attachments:
          items:
            type: string
          type: array
        from:
          type: string
        kind:
          enum:
            - user
            - reply
            - reasoning
            - progress
            - call
            - notice
            - file
          type: string
        result:
          type: string
        status:
          type: string
        text:
          type: string
        tool:
          type: string
      required:
        - kind
        - from
        - at
        - status
        - text
      type: object
    Fact:
      properties:
        bot:
          type: string
        fact:
          type: string
        id:
          type: string
        updatedAt:
          format: date-time
          type: string
      required:
        - id
        - bot
        - fact
        - updatedAt
      type: object
    FactList:
      properties:
        memories:
          items:
            $ref: "#/components/schemas/Fact"
          maxItems: 200
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - memories
      type: object
    Field:
      properties:
        label:
          type: string
        value:
          type: string
      required:
        - label
        - value
      type: object
    FileChange:
      properties:
        bytesAfter:
          format: int64
          type: integer
        bytesBefore:
          format: int64
          type: integer
        change:
          enum:
            - added
            - changed
            - deleted
          type: string
        folder:
          type: boolean
        kept:
          description: False if it was too large to be kept, and so cannot be restored.
          type: boolean
        path:
          description: In quotes, with escapes, if it is not plain text.
          type: string
        restored:
          type: boolean
        shared:
          description: Other work may have changed it at the same time.
          type: boolean
      required:
        - path
        - change
        - folder
        - bytesBefore
        - bytesAfter
        - kept
        - shared
        - restored
      type: object
    FileDiff:
      properties:
        diff:
          description: A unified diff, of UTF-8 text up to 1 MiB.
          type: string
        note:
          description: What the diff does not show, or why there is none.
          type: string
      required:
        - diff
      type: object
    Folder:
      properties:
        entries:
          items:
            $ref: "#/components/schemas/FolderEntry"
          type: array
        truncated:
          type: boolean
      required:
        - entries
        - truncated
      type: object
    FolderEntry:
      properties:
        bytes:
          format: int64
          type: integer
        kind:
          enum:
            - file
            - folder
          type: string
        modified:
          format: date-time
          type: string
        path:
          type: string
      required:
        - path
        - kind
      type: object
    FoundMessage:
      properties:
        channelId:
          type: string
        createdAt:
          format: date-time
          type: string
        excerpt:
          type: string
        from:
          type: string
        id:
          type: string
      required:
        - id
        - channelId
        - from
        - excerpt
        - createdAt
      type: object
    GivenFile:
      properties:
        agentId:
          type: string
        bytes:
          format: int64
          type: integer
        channelId:
          type: string
        createdAt:
          format: date-time
          type: string
        id:
          type: string
        mediaType:
          description: By the name's extension.
          type: string
        name:
          type: string
        runId:
          type: string
        sha256:
          type: string
      required:
        - id
        - name
        - mediaType
        - bytes
        - sha256
        - agentId
        - createdAt
      type: object
    GivenList:
      properties:
        files:
          items:
            $ref: "#/components/schemas/GivenFile"
          maxItems: 100
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - files
      type: object
    Handoff:
      properties:
        from:
          type: string
        to:
          type: string
      required:
        - from
        - to
      type: object
    HandoffList:
      properties:
        grants:
          items:
            $ref: "#/components/schemas/Handoff"
          type: array
      required:
        - grants
      type: object
    Health:
      properties:
        status:
          enum:
            - ok
          type: string
      required:
        - status
      type: object
    Invitation:
      properties:
        email:
          description: One address, or several with commas.
          type: string
        role:
          enum:
            - user
            - admin
            - auditor
          type: string
      required:
        - email
      type: object
    InvitedPeople:
      properties:
        people:
          items:
            $ref: "#/components/schemas/Person"
          type: array
      required:
        - people
      type: object
    Login:
      properties:
        bots:
          items:
            type: string
          type: array
        hasTotp:
          type: boolean
        id:
          type: string
        label:
          type: string
        site:
          type: string
      required:
        - id
        - site
        - label
        - hasTotp
        - bots
      type: object
    LoginList:
      properties:
        logins:
          items:
            $ref: "#/components/schemas/Login"
          type: array
      required:
        - logins
      type: object
    LoginUsers:
      properties:
        bots:
          items:
            type: string
          type: array
      required:
        - bots
      type: object
    MarksToClear:
      additionalProperties: false
      properties:
        marks:
          $ref: "#/components/schemas/Seen"
          description: All by default.
        path:
          description: A file or a folder. "." is the whole workspace.
          minLength: 1
          type: string
      required:
        - path
      type: object
    Me:
      properties:
        email:
          type: string
        groups:
          items:
            type: string
          type: array
        id:
          type: string
        instructions:
          description: What every coworker that works for you is told.
          maxLength: 4000
          type: string
        name:
          type: string
        removedAt:
          format: date-time
          type:
            - string
            - "null"
        role:
          enum:
            - user
            - admin
            - auditor
          type: string
        signedInAt:
          description: Null for somebody who is invited and has not come yet.
          format: date-time
          type:
            - string
            - "null"
        theme:
          description: Empty for the device's own.
          enum:
            - ""
            - light
            - dark
          type: string
        timezone:
          description: Such as Europe/Paris.
          type: string
      required:
        - id
        - email
        - name
        - role
        - groups
        - signedInAt
        - removedAt
        - theme
        - timezone
        - instructions
      type: object
    Member:
      properties:
        agentId:
          type: string
        person:
          description: An id or an email address.
          type: string
      type: object
    Message:
      additionalProperties: true
      properties:
        content:
          description: Text; or a list of parts; or an activity's object.
        error:
          type: string
        id:
          type: string
        name:
          description: Who wrote it, on another member's message.
          type: string
        role:
          enum:
            - user
            - assistant
            - tool
            - system
            - developer
            - reasoning
            - activity
          type: string
        toolCallId:
          type: string
        toolCalls:
          items:
            $ref: "#/components/schemas/ToolCall"
          type: array
      required:
        - id
        - role
      type: object
    MessageList:
      properties:
        messages:
          items:
            $ref: "#/components/schemas/Message"
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - messages
      type: object
    MessageQueue:
      properties:
        messages:
          items:
            $ref: "#/components/schemas/QueuedMessage"
          type: array
      required:
        - messages
      type: object
    MessageToRoute:
      properties:
        agentId:
          type: string
        text:
          type: string
      required:
        - text
      type: object
    Model:
      properties:
        baseUrl:
          type: string
        hasKey:
          type: boolean
        model:
          type: string
        others:
          items:
            $ref: "#/components/schemas/OtherModel"
          type: array
        provider:
          type: string
        ready:
          type: boolean
      required:
        - provider
        - baseUrl
        - model
        - ready
        - hasKey
      type: object
    ModelChoice:
      properties:
        baseUrl:
          type: string
        contextTokens:
          format: int64
          type: integer
        key:
          type: string
        model:
          type: string
        provider:
          enum:
            - openai
            - anthropic
            - google
            - xai
            - azure
            - bedrock
            - vertex
            - openrouter
            - ollama
            - compatible
          type: string
      required:
        - provider
        - model
      type: object
    ModelName:
      properties:
        model:
          type: string
      required:
        - model
      type: object
    NewAPIKey:
      properties:
        bots:
          description: Those that may use it.
          items:
            type: string
          type: array
        host:
          description: The one host that gets the key, with its port if that is not 443.
          type: string
        key:
          type: string
        variable:
          description: The variable in which commands find its placeholder.
          type: string
      required:
        - host
        - variable
        - key
      type: object
    NewCap:
      additionalProperties: false
      properties:
        cost:
          format: double
          type:
            - number
            - "null"
        tokens:
          format: double
          type:
            - number
            - "null"
      type: object
    NewChannel:
      properties:
        agentIds:
          items:
            type: string
          maxItems: 20
          type: array
        people:
          description: Ids or email addresses of colleagues.
          items:
            type: string
          type: array
      required:
        - agentIds
      type: object
    NewConnector:
      properties:
        auth:
          enum:
            - none
            - deployment-bearer
            - user-oauth
          type: string
        authorizationUrl:
          description: With tokenUrl, in the place of discovery.
          type: string
        clientId:
          type: string
        clientSecret:
          type: string
        credentialId:
          type: string
        id:
          description: An id of the catalogue needs no url.
          type: string
        scopes:
          description: Separated by spaces, in the place of those discovered.
          type: string
        title:
          type: string
        token:
          type: string
        tokenUrl:
          type: string
        url:
          type: string
      required:
        - id
      type: object
    NewCoworker:
      properties:
        auth:
          $ref: "#/components/schemas/Auth"
          description: Never read back.
          writeOnly: true
        computer:
          enum:
            - personal
            - shared
          type: string
        endpoint:
          description: Only its origin, unless you manage the coworker.
          type: string
        model:
          description: "For a built-in coworker: another model of the connected provider."
          type: string
        name:
          maxLength: 80
          type: string
        roleDescription:
          maxLength: 1000
          type: string
        skills:
          items:
            type: string
          type: array
        systemPrompt:
          maxLength: 100000
          type: string
        title:
          maxLength: 120
          type: string
        type:
          description: Follows from the endpoint if left out.
          enum:
            - built-in
            - remote-ag-ui
          type: string
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
        visibility:
          enum:
            - private
            - public
          type: string
        withheld:
          description: Families of tools that it is not offered.
          items:
            type: string
          type: array
      required:
        - name
        - title
        - roleDescription
      type: object
    NewCredential:
      properties:
        keyId:
          type: string
        kind:
          enum:
            - model
            - connector
            - mcp
          type: string
        metadata:
          additionalProperties: {}
          type: object
        plaintext:
          type: string
        provider:
          type: string
      required:
        - kind
        - provider
        - keyId
        - plaintext
      type: object
    NewLogin:
      properties:
        bots:
          description: Those that may use it.
          items:
            type: string
          type: array
        label:
          description: Tells several logins for a site apart.
          type: string
        password:
          type: string
        site:
          description: Any address on the site.
          type: string
        totp:
          description: A base32 seed or an otpauth:// address.
          type: string
        username:
          type: string
      required:
        - site
        - password
      type: object
    NewMessage:
      properties:
        agentId:
          description: Whom to address, unless the text names another with @.
          type: string
        attachments:
          description: Paths in the workspace.
          items:
            type: string
          type: array
        steer:
          description: Give it to the turn under way, at its next step.
          type: boolean
        text:
          maxLength: 200000
          type: string
      required:
        - text
      type: object
    NewPause:
      additionalProperties: false
      properties:
        bot:
          type: string
        person:
          description: An id or an email address.
          type: string
        reason:
          type: string
      type: object
    NewPlaybook:
      properties:
        agentId:
          type: string
        name:
          type: string
        parameters:
          items:
            properties:
              default:
                type: string
              name:
                type: string
            required:
              - name
            type: object
          type: array
        steps:
          items:
            $ref: "#/components/schemas/Step"
          maxItems: 150
          type: array
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
      required:
        - name
        - agentId
        - steps
      type: object
    NewProvider:
      properties:
        adminEmail:
          description: "With the first provider: the single administrator's address."
          type: string
        clientId:
          description: OIDC.
          type: string
        clientSecret:
          description: OIDC.
          type: string
        domain:
          type: string
        entryPoint:
          description: "SAML: another sign-in address than the metadata's."
          type: string
        issuer:
          description: OIDC.
          type: string
        metadata:
          description: "SAML: the XML, or its address."
          type: string
        providerId:
          type: string
      required:
        - providerId
        - domain
      type: object
    NewRoutine:
      properties:
        agentId:
          type: string
        catchUp:
          type: boolean
        channelId:
          type: string
        cron:
          description: Five fields, or words such as 'weekdays at 9am' or 'never'.
          type: string
        enabled:
          type: boolean
        instruction:
          maxLength: 2000
          type: string
        timezone:
          description: Yours by default.
          type: string
        version:
          description: That of the routine as you read it.
          type: string
      required:
        - agentId
        - instruction
        - cron
      type: object
    NewSecret:
      properties:
        plaintext:
          type: string
      required:
        - plaintext
      type: object
    NewSkill:
      properties:
        global:
          description: For everybody. Only an administrator may set it.
          type: boolean
        instructions:
          maxLength: 100000
          type: string
        slug:
          maxLength: 40
          type: string
        summary:
          maxLength: 200
          type: string
        title:
          maxLength: 120
          type: string
        tools:
          description: Each as connector/tool.
          items:
            type: string
          maxItems: 100
          type: array
      required:
        - slug
        - title
        - instructions
      type: object
    NewSource:
      properties:
        name:
          type: string
        readers:
          description: "'all', groups and email addresses."
          items:
            type: string
          type: array
        roots:
          items:
            type: string
          type: array
        type:
          enum:
            - upload
            - folder
            - google-drive
            - microsoft-onedrive
          type: string
      required:
        - type
        - name
        - readers
      type: object
    NewToken:
      properties:
        days:
          description: 90 by default.
          format: int64
          maximum: 365
          type: integer
        name:
          type: string
      required:
        - name
      type: object
    Option:
      properties:
        description:
          type: string
        id:
          type: string
        label:
          type: string
      required:
        - id
        - label
      type: object
    OtherModel:
      properties:
        backup:
          type: boolean
        baseUrl:
          type: string
        model:
          type: string
        provider:
          type: string
      required:
        - provider
        - baseUrl
        - model
        - backup
      type: object
    OtherModelChoice:
      properties:
        backup:
          description: Whether it answers while another model is down. Only one does.
          type: boolean
        baseUrl:
          type: string
        contextTokens:
          format: int64
          type: integer
        key:
          type: string
        model:
          type: string
        provider:
          enum:
            - openai
            - anthropic
            - google
            - xai
            - azure
            - bedrock
            - vertex
            - openrouter
            - ollama
            - compatible
          type: string
      required:
        - provider
        - model
      type: object
    Parameter:
      properties:
        default:
          type: string
        name:
          type: string
      required:
        - name
        - default
      type: object
    Pauses:
      properties:
        pauses:
          items:
            $ref: "#/components/schemas/ActivePause"
          type: array
      required:
        - pauses
      type: object
    PeopleList:
      properties:
        allowedDomains:
          items:
            type: string
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
        people:
          items:
            $ref: "#/components/schemas/Person"
          maxItems: 50
          type: array
      required:
        - people
        - allowedDomains
      type: object
    Person:
      properties:
        email:
          type: string
        groups:
          items:
            type: string
          type: array
        id:
          type: string
        name:
          type: string
        removedAt:
          format: date-time
          type:
            - string
            - "null"
        role:
          enum:
            - user
            - admin
            - auditor
          type: string
        signedInAt:
          description: Null for somebody who is invited and has not come yet.
          format: date-time
          type:
            - string
            - "null"
      required:
        - id
        - email
        - name
        - role
        - groups
        - signedInAt
        - removedAt
      type: object
    Playbook:
      properties:
        agentId:
          type: string
        id:
          description: Empty in a draft.
          readOnly: true
          type: string
        name:
          type: string
        notes:
          description: What a draft had to leave out or change.
          items:
            type: string
          readOnly: true
          type: array
        parameters:
          items:
            $ref: "#/components/schemas/Parameter"
          type: array
        slug:
          readOnly: true
          type: string
        steps:
          items:
            $ref: "#/components/schemas/Step"
          maxItems: 150
          type: array
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
      required:
        - id
        - name
        - slug
        - agentId
        - parameters
        - steps
      type: object
    PlaybookList:
      properties:
        playbooks:
          items:
            $ref: "#/components/schemas/Playbook"
          maxItems: 200
          type: array
      required:
        - playbooks
      type: object
    PlaybookRun:
      properties:
        cause:
          enum:
            - person
            - bot
            - row
            - routine
          type: string
        createdAt:
          format: date-time
          type: string
        id:
          format: int64
          type: integer
        reason:
          type: string
        runId:
          type: string
        status:
          enum:
            - playing
            - finished
            - handed
            - refused
            - unknown
            - failed
            - stopped
          type: string
        step:
          description: How many steps were begun.
          format: int32
          type: integer
      required:
        - id
        - runId
        - status
        - step
        - reason
        - cause
        - createdAt
      type: object
    PlaybookRunList:
      properties:
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
        runs:
          items:
            $ref: "#/components/schemas/PlaybookRun"
          maxItems: 100
          type: array
      required:
        - runs
      type: object
    PlaybookValues:
      properties:
        values:
          additionalProperties:
            type: string
          type: object
      type: object
    Plugin:
      properties:
        auth:
          enum:
            - none
            - deployment-bearer
            - user-oauth
          type: string
        checkedAt:
          format: date-time
          type:
            - string
            - "null"
        host:
          type: string
        id:
          type: string
        leftOut:
          description: How many entries of its list of tools could not be used.
          format: int32
          type: integer
        problem:
          description: Why its tools could not be listed.
          type: string
        title:
          type: string
        tools:
          items:
            $ref: "#/components/schemas/ConnectorTool"
          type: array
      required:
        - id
        - title
        - host
        - auth
        - checkedAt
        - problem
        - leftOut
        - tools
      type: object
    Policy:
      additionalProperties: false
      properties:
        allow:
          items:
            description: A condition in CEL, alone or with what people are told.
            oneOf:
              - type: string
              - additionalProperties: false
                properties:
                  approver:
                    description: admin, in an ask rule that only an administrator may answer.
                    type: string
                  everyTime:
                    description: In an ask rule, forbids standing approvals.
                    type: boolean
                  message:
                    maxLength: 1000
                    type: string
                  name:
                    maxLength: 120
                    type: string
                  when:
                    type: string
                required:
                  - when
                type: object
          type: array
        ask:
          items:
            description: A condition in CEL, alone or with what people are told.
            oneOf:
              - type: string
              - additionalProperties: false
                properties:
                  approver:
                    description: admin, in an ask rule that only an administrator may answer.
                    type: string
                  everyTime:
                    description: In an ask rule, forbids standing approvals.
                    type: boolean
                  message:
                    maxLength: 1000
                    type: string
                  name:
                    maxLength: 120
                    type: string
                  when:
                    type: string
                required:
                  - when
                type: object
          type: array
        deny:
          items:
            description: A condition in CEL, alone or with what people are told.
            oneOf:
              - type: string
              - additionalProperties: false
                properties:
                  approver:
                    description: admin, in an ask rule that only an administrator may answer.
                    type: string
                  everyTime:
                    description: In an ask rule, forbids standing approvals.
                    type: boolean
                  message:
                    maxLength: 1000
                    type: string
                  name:
                    maxLength: 120
                    type: string
                  when:
                    type: string
                required:
                  - when
                type: object
          type: array
        mode:
          enum:
            - enforce
            - dry-run
          type: string
      required:
        - mode
      type: object
    PreferencesChange:
      properties:
        instructions:
          description: What every coworker that works for you is told.
          maxLength: 4000
          type: string
        theme:
          description: Empty for the device's own.
          enum:
            - ""
            - light
            - dark
          type: string
        timezone:
          description: Such as Europe/Paris.
          type: string
      type: object
    Prices:
      additionalProperties: false
      properties:
        cacheWrite:
          format: double
          type: number
        cached:
          format: double
          type: number
        input:
          format: double
          type: number
        model:
          type: string
        output:
          format: double
          type: number
      required:
        - model
      type: object
    Provider:
      properties:
        callbackUrl:
          type: string
        clientId:
          type: string
        domain:
          description: One, or several with commas.
          type: string
        entryPoint:
          type: string
        issuer:
          type: string
        protocol:
          enum:
            - oidc
            - saml
          type: string
        providerId:
          type: string
      required:
        - providerId
        - protocol
        - domain
        - issuer
        - clientId
        - entryPoint
        - callbackUrl
      type: object
    ProviderList:
      properties:
        providers:
          items:
            $ref: "#/components/schemas/Provider"
          type: array
      required:
        - providers
      type: object
    QueuedMessage:
      properties:
        agentId:
          type: string
        attachments:
          items:
            type: string
          type: array
        id:
          type: string
        kept:
          description: The turn before it was stopped, so it waits for you to send or remove it.
          type: boolean
        text:
          type: string
      required:
        - id
        - agentId
        - text
        - attachments
        - kept
      type: object
    RegisteredProvider:
      properties:
        callbackUrl:
          type: string
        providerId:
          type: string
        token:
          description: The first provider ends every sign-in link. This replaces yours.
          type: string
      required:
        - providerId
        - callbackUrl
      type: object
    Renaming:
      properties:
        path:
          type: string
        to:
          description: The whole new path. Missing folders are made.
          type: string
      required:
        - path
        - to
      type: object
    Replay:
      properties:
        caveats:
          items:
            type: string
          type: array
        changes:
          description: The latest few.
          items:
            $ref: "#/components/schemas/Reversal"
          type: array
        scanned:
          format: int64
          type: integer
        unchanged:
          format: int64
          type: integer
        unknown:
          description: Decisions that turn on arguments, which are not kept.
          format: int64
          type: integer
        wouldAllow:
          format: int64
          type: integer
        wouldAsk:
          format: int64
          type: integer
        wouldRefuse:
          format: int64
          type: integer
      required:
        - scanned
        - unchanged
        - wouldRefuse
        - wouldAsk
        - wouldAllow
        - unknown
        - changes
        - caveats
      type: object
    Reversal:
      properties:
        at:
          format: date-time
          type: string
        bot:
          type: string
        id:
          type: string
        rule:
          type: string
        says:
          type: string
        was:
          type: string
        wouldBe:
          type: string
      required:
        - id
        - at
        - bot
        - says
        - was
        - wouldBe
        - rule
      type: object
    Rewinding:
      additionalProperties: false
      properties:
        overwrite:
          description: Also replace files that have changed since.
          type: boolean
        paths:
          description: Files or folders; all by default.
          items:
            type: string
          maxItems: 1000
          minItems: 1
          type: array
        undo:
          description: Take back an earlier rewind.
          type: boolean
      type: object
    Rewound:
      properties:
        complete:
          description: There was no conflict.
          type: boolean
        conflicts:
          items:
            $ref: "#/components/schemas/Conflict"
          type: array
        restored:
          items:
            type: string
          type: array
      required:
        - complete
        - restored
        - conflicts
      type: object
    RoleChange:
      properties:
        role:
          enum:
            - user
            - admin
            - auditor
          type: string
      required:
        - role
      type: object
    Route:
      properties:
        agentId:
          type: string
        fallback:
          type: boolean
        name:
          type: string
        reason:
          type: string
        viaMention:
          type: boolean
      required:
        - agentId
        - name
        - reason
        - fallback
        - viaMention
      type: object
    Routine:
      properties:
        agentId:
          type: string
        catchUp:
          type: boolean
        channelId:
          type: string
        cron:
          type: string
        enabled:
          type: boolean
        failures:
          description: In a row.
          format: int32
          type: integer
        id:
          type: string
        instruction:
          type: string
        next:
          items:
            format: date-time
            type: string
          type: array
        offReason:
          description: Why the server switched it off, if it did.
          type: string
        schedule:
          description: In words.
          type: string
        seen:
          $ref: "#/components/schemas/Seen"
          description: What the thread that wrote it had read. Each run starts with it.
        timezone:
          type: string
        version:
          description: Send it back with a change, for a 409 if that would undo a later one.
          type: string
        webhook:
          type: boolean
        writtenByBot:
          type: boolean
      required:
        - id
        - agentId
        - channelId
        - instruction
        - cron
        - timezone
        - schedule
        - next
        - enabled
        - catchUp
        - offReason
        - version
        - failures
        - webhook
        - writtenByBot
        - seen
      type: object
    RoutineChange:
      properties:
        agentId:
          type: string
        catchUp:
          type: boolean
        channelId:
          type: string
        cron:
          description: Five fields, or words such as 'weekdays at 9am' or 'never'.
          type: string
        enabled:
          type: boolean
        instruction:
          maxLength: 2000
          type: string
        timezone:
          description: Yours by default.
          type: string
        version:
          description: That of the routine as you read it.
          type: string
      type: object
    RoutineEntry:
      properties:
        at:
          format: date-time
          type: string
        cause:
          enum:
            - schedule
            - late
            - person
            - webhook
            - mail
          type: string
        reason:
          type: string
        runId:
          type: string
        slots:
          format: int32
          type: integer
        status:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - stopped
            - missed
            - skipped
          type: string
      required:
        - at
        - cause
        - status
        - slots
        - reason
        - runId
      type: object
    RoutineHistory:
      properties:
        entries:
          items:
            $ref: "#/components/schemas/RoutineEntry"
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - entries
      type: object
    RoutineList:
      properties:
        routines:
          items:
            $ref: "#/components/schemas/Routine"
          maxItems: 200
          type: array
      required:
        - routines
      type: object
    Run:
      properties:
        channelId:
          type: string
        error:
          type: string
        id:
          type: string
        status:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - stopped
          type: string
      required:
        - id
        - channelId
        - status
      type: object
    SavedFile:
      properties:
        bytes:
          format: int64
          type: integer
        path:
          description: A name that is taken gets a number.
          type: string
      required:
        - path
        - bytes
      type: object
    ScimToken:
      properties:
        token:
          description: Shown only now.
          type: string
        url:
          type: string
      required:
        - token
        - url
      type: object
    SearchResult:
      properties:
        channels:
          items:
            $ref: "#/components/schemas/ChannelName"
          type: array
        messages:
          items:
            $ref: "#/components/schemas/FoundMessage"
          type: array
        more:
          description: Older channels or messages match too.
          type: boolean
      required:
        - channels
        - messages
        - more
      type: object
    Seen:
      properties:
        hosts:
          items:
            type: string
          type: array
        kinds:
          items:
            type: string
          type: array
        servers:
          items:
            type: string
          type: array
      type: object
    Skill:
      properties:
        global:
          description: For everybody. Only an administrator may set it.
          type: boolean
        instructions:
          maxLength: 100000
          type: string
        slug:
          maxLength: 40
          type: string
        summary:
          maxLength: 200
          type: string
        title:
          maxLength: 120
          type: string
        tools:
          description: Each as connector/tool.
          items:
            type: string
          maxItems: 100
          type: array
      required:
        - slug
        - title
        - summary
        - instructions
        - tools
        - global
      type: object
    SkillChange:
      properties:
        global:
          description: For everybody. Only an administrator may set it.
          type: boolean
        instructions:
          maxLength: 100000
          type: string
        summary:
          maxLength: 200
          type: string
        title:
          maxLength: 120
          type: string
        tools:
          description: Each as connector/tool.
          items:
            type: string
          maxItems: 100
          type: array
      type: object
    SkillList:
      properties:
        skills:
          items:
            $ref: "#/components/schemas/SkillSummary"
          type: array
      required:
        - skills
      type: object
    SkillSummary:
      properties:
        global:
          type: boolean
        packaged:
          type: boolean
        slug:
          type: string
        summary:
          type: string
        title:
          type: string
      required:
        - slug
        - title
        - summary
        - global
        - packaged
      type: object
    Source:
      properties:
        documents:
          format: int64
          type: integer
        failed:
          format: int64
          type: integer
        id:
          type: string
        name:
          type: string
        problem:
          type: string
        readers:
          items:
            type: string
          type: array
        roots:
          items:
            type: string
          type: array
        syncedAt:
          format: date-time
          type:
            - string
            - "null"
        syncing:
          type: boolean
        type:
          enum:
            - upload
            - folder
            - google-drive
            - microsoft-onedrive
            - samples
          type: string
        waiting:
          format: int64
          type: integer
      required:
        - id
        - type
        - name
        - roots
        - readers
        - problem
        - syncing
        - syncedAt
        - documents
        - waiting
        - failed
      type: object
    SourceFile:
      properties:
        id:
          type: string
        path:
          type: string
        problem:
          type: string
      required:
        - id
        - path
        - problem
      type: object
    SourceList:
      properties:
        sources:
          items:
            $ref: "#/components/schemas/Source"
          type: array
      required:
        - sources
      type: object
    SourceWithFiles:
      properties:
        documents:
          format: int64
          type: integer
        failed:
          format: int64
          type: integer
        files:
          items:
            $ref: "#/components/schemas/SourceFile"
          maxItems: 200
          type: array
        id:
          type: string
        name:
          type: string
        problem:
          type: string
        readers:
          items:
            type: string
          type: array
        roots:
          items:
            type: string
          type: array
        syncedAt:
          format: date-time
          type:
            - string
            - "null"
        syncing:
          type: boolean
        type:
          enum:
            - upload
            - folder
            - google-drive
            - microsoft-onedrive
            - samples
          type: string
        waiting:
          format: int64
          type: integer
      required:
        - files
        - id
        - type
        - name
        - roots
        - readers
        - problem
        - syncing
        - syncedAt
        - documents
        - waiting
        - failed
      type: object
    StandingApproval:
      properties:
        botId:
          type: string
        consequences:
          items:
            type: string
          type: array
        expiresAt:
          format: date-time
          type: string
        host:
          type: string
        id:
          type: string
        most:
          description: 0 is no limit.
          format: int32
          type: integer
        rules:
          items:
            type: string
          type: array
        says:
          type: string
        scope:
          enum:
            - next
            - conversation
            - always
            - routine
            - batch
          type: string
        used:
          description: In the last 24 hours, where the limit is for a day.
          format: int64
          type: integer
      required:
        - id
        - scope
        - says
        - botId
        - host
        - consequences
        - rules
        - most
        - used
      type: object
    StandingID:
      properties:
        id:
          type: string
      required:
        - id
      type: object
    StandingList:
      properties:
        standingApprovals:
          items:
            $ref: "#/components/schemas/StandingApproval"
          maxItems: 1000
          type: array
      required:
        - standingApprovals
      type: object
    Started:
      properties:
        runId:
          type: string
      required:
        - runId
      type: object
    StartedPlaybook:
      properties:
        channelId:
          type: string
        runId:
          type: string
      required:
        - runId
        - channelId
      type: object
    Step:
      properties:
        do:
          enum:
            - open
            - click
            - fill
            - type
            - type-end
            - type-here
            - select-text
            - choose
            - key
            - username
            - password
            - code
            - authenticate
            - upload
            - wait
            - wait-gone
            - wait-time
            - click-with
            - drag
            - hover-at
            - double-click
            - right-click
            - hover
            - scroll
            - accept
            - dismiss
            - back
            - close-tab
            - pdf
            - save-table
            - save-pages
            - save-text
            - save-links
            - help
            - write
            - append
            - give
            - run
          type: string
        form:
          type: string
        heading:
          type: string
        name:
          description: The control's name, or a file's path.
          type: string
        role:
          type: string
        row:
          description: The text of another cell in its row.
          type: string
        value:
          type: string
      required:
        - do
      type: object
    TestResult:
      properties:
        allowHost:
          description: A private host that an administrator could allow.
          type: string
        events:
          items:
            type: string
          type: array
        ok:
          description: It speaks AG-UI.
          type: boolean
        reason:
          type: string
        toolCall:
          description: It also called a tool and took the result.
          type: boolean
      required:
        - ok
        - toolCall
        - events
      type: object
    Token:
      properties:
        createdAt:
          format: date-time
          type: string
        expiresAt:
          format: date-time
          type: string
        id:
          type: string
        name:
          type: string
        usedAt:
          format: date-time
          type:
            - string
            - "null"
      required:
        - id
        - name
        - createdAt
        - usedAt
        - expiresAt
      type: object
    TokenList:
      properties:
        tokens:
          items:
            $ref: "#/components/schemas/Token"
          type: array
      required:
        - tokens
      type: object
    Tool:
      properties:
        description:
          type: string
        name:
          type: string
        parameters:
          additionalProperties: {}
          description: JSON Schema.
          type: object
      required:
        - name
        - description
        - parameters
      type: object
    ToolCall:
      additionalProperties: true
      properties:
        function:
          $ref: "#/components/schemas/ToolCallFunctionStruct"
        id:
          type: string
        type:
          enum:
            - function
          type: string
      required:
        - id
        - type
        - function
      type: object
    ToolCallFunctionStruct:
      properties:
        arguments:
          description: JSON, as text.
          type: string
        name:
          type: string
      required:
        - name
        - arguments
      type: object
    ToolGrant:
      properties:
        bot:
          type: string
        lapsed:
          type: boolean
      required:
        - bot
        - lapsed
      type: object
    ToolList:
      properties:
        tools:
          items:
            $ref: "#/components/schemas/Tool"
          type: array
      required:
        - tools
      type: object
    ToolResult:
      additionalProperties: true
      properties:
        approvalId:
          type: string
        error:
          description: On a failure.
          type: string
        humanHasControl:
          type: boolean
        image:
          contentEncoding: base64
          description: A JPEG in base64.
          type: string
        ok:
          type: boolean
        outcomeUnknown:
          type: boolean
        reason:
          type: string
        refused:
          type: boolean
        rule:
          description: The rule that refused, if one did.
        staleRefs:
          type: boolean
        stopped:
          type: boolean
      type: object
    ToolVersion:
      properties:
        digest:
          description: The definition that you mean. If it has changed, the answer is 409.
          type: string
      type: object
    UsableCoworkers:
      properties:
        bots:
          items:
            $ref: "#/components/schemas/CoworkerName"
          maxItems: 200
          type: array
        nextCursor:
          description: Send it as cursor for the next part. The last part has none.
          type: string
      required:
        - bots
      type: object
    Usage:
      properties:
        cachedTokens:
          format: int64
          type: integer
        calls:
          format: int64
          type: integer
        cost:
          description: Only where a price is known.
          format: double
          type: number
        estimatedCalls:
          description: The calls whose tokens are estimated, if any.
          format: int64
          type: integer
        id:
          description: The day, coworker, person, model or turn.
          type: string
        inputTokens:
          format: int64
          type: integer
        outputTokens:
          format: int64
          type: integer
      required:
        - id
        - calls
        - inputTokens
        - cachedTokens
        - outputTokens
      type: object
    UsageCap:
      properties:
        cost:
          description: Null is no cap.
          format: double
          type:
            - number
            - "null"
        share:
          description: The part of the cap that is used.
          format: double
          type: number
        tokens:
          description: Null is no cap.
          format: int64
          type:
            - integer
            - "null"
      required:
        - tokens
        - cost
        - share
      type: object
    UsageReport:
      properties:
        bots:
          items:
            $ref: "#/components/schemas/Usage"
          maxItems: 50
          type: array
        cap:
          $ref: "#/components/schemas/UsageCap"
        days:
          items:
            $ref: "#/components/schemas/Usage"
          type: array
        models:
          items:
            $ref: "#/components/schemas/Usage"
          maxItems: 50
          type: array
        month:
          type: string
        people:
          items:
            $ref: "#/components/schemas/Usage"
          maxItems: 50
          type: array
        total:
          $ref: "#/components/schemas/Usage"
        turns:
          items:
            $ref: "#/components/schemas/Usage"
          maxItems: 50
          type: array
      required:
        - month
        - total
        - cap
        - days
        - bots
        - people
        - models
        - turns
      type: object
    Webhook:
      properties:
        secret:
          description: Shown only now.
          type: string
        url:
          type: string
      required:
        - url
        - secret
      type: object
  securitySchemes:
    agentToken:
      in: header
      name: X-Openbot-Agent-Token
      type: apiKey
    bearer:
      description: A token from Settings, or from `openbot login --token`.
      scheme: bearer
      type: http
    githubSignature:
      description: "`sha256=` and the body's HMAC in hexadecimal."
      in: header
      name: X-Hub-Signature-256
      type: apiKey
    standardWebhook:
      description: Standard Webhooks, with `Webhook-Id` and `Webhook-Timestamp`.
      in: header
      name: Webhook-Signature
      type: apiKey
info:
  description: |
    The JSON API of OpenBot. api.md says how to start, and what holds for every operation.

    x-access says who may call an operation:

    | Value | Caller |
    |---|---|
    | public | Anybody |
    | signed in | Users and administrators, each for what is theirs to see |
    | any role | Auditors too |
    | auditor | Auditors and administrators |
    | admin | Administrators |
    | agent token | A remote agent, with a call-back token |
    | signed delivery | Whoever has a routine's webhook secret |
  license:
    identifier: MIT
    name: MIT
  title: OpenBot
  version: "1"
openapi: 3.1.0
paths:
  /api/admin/agent-hosts:
    get:
      operationId: listAgentHosts
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AgentHostList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the hosts of people's own agents
      tags:
        - Coworkers
      x-access: admin
    post:
      operationId: setAgentHost
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              host: agent.example.com:443
              approved: true
            schema:
              $ref: "#/components/schemas/AgentHostChange"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Approve a host, or withdraw that
      tags:
        - Coworkers
      x-access: admin
  /api/admin/allowed-domains:
    put:
      operationId: setAllowedDomains
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              domains:
                - example.com
            schema:
              $ref: "#/components/schemas/AllowedDomains"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Choose the domains whose people need no invitation
      tags:
        - People
      x-access: admin
  /api/admin/audit-checkpoint:
    get:
      operationId: getAuditCheckpoint
      responses:
        "200":
          content:
            text/plain: {}
          description: OK
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: No row has been sealed yet.
        default:
          $ref: "#/components/responses/Error"
      summary: Get the latest signed checkpoint
      tags:
        - Audit
      x-access: auditor
  /api/admin/audit-events:
    get:
      description: A search looks for 2 s, so a part can be short or empty and still have a `nextCursor`.
      operationId: listAuditEvents
      parameters:
        - description: Any of a list, with commas.
          in: query
          name: eventType
          schema:
            type: string
        - in: query
          name: outcome
          schema:
            enum:
              - permitted
              - refused
              - asked
              - failed
            type: string
        - in: query
          name: actorUserId
          schema:
            type: string
        - in: query
          name: bot
          schema:
            type: string
        - in: query
          name: host
          schema:
            type: string
        - description: Its name, or else its expression.
          in: query
          name: rule
          schema:
            type: string
        - description: Any of a list, with commas.
          in: query
          name: thread
          schema:
            type: string
        - in: query
          name: run
          schema:
            type: string
        - in: query
          name: targetType
          schema:
            type: string
        - in: query
          name: targetId
          schema:
            type: string
        - description: "Inclusive: an instant, or a date or local time in the zone."
          in: query
          name: from
          schema:
            type: string
        - description: Inclusive, and written as from is.
          in: query
          name: to
          schema:
            type: string
        - description: UTC by default.
          in: query
          name: zone
          schema:
            type: string
        - description: The last so many, unless from is set.
          in: query
          name: hours
          schema:
            type: integer
        - description: Up to 8 words, all of which occur in the row.
          in: query
          name: q
          schema:
            type: string
        - description: 50 by default.
          in: query
          name: limit
          schema:
            maximum: 100
            type: integer
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AuditEventList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Search the audit log, newest first
      tags:
        - Audit
      x-access: auditor
  /api/admin/audit-feed:
    get:
      operationId: getAuditFeed
      parameters:
        - description: 500 by default.
          in: query
          name: limit
          schema:
            maximum: 5000
            type: integer
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AuditFeed"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Follow the audit log, oldest first
      tags:
        - Audit
      x-access: auditor
  /api/admin/components:
    get:
      operationId: listComponents
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ComponentList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the components
      tags:
        - Components
      x-access: admin
  /api/admin/components/{component}:
    delete:
      operationId: deleteComponent
      parameters:
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a custom component
      tags:
        - Components
      x-access: admin
    patch:
      operationId: setComponentAccess
      parameters:
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              bots:
                risk-analyst: false
            schema:
              $ref: "#/components/schemas/ComponentAccess"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Component"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Turn a component, its coworkers and its data functions on or off
      tags:
        - Components
      x-access: admin
    put:
      description: Fields that are left out stay.
      operationId: saveComponent
      parameters:
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              title: Greeting
              description: Shows a greeting.
              html: <p>Hello</p>
              publish: true
            schema:
              $ref: "#/components/schemas/ComponentChange"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Component"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Change a component's draft, or make a custom one
      tags:
        - Components
      x-access: admin
  /api/admin/computers:
    get:
      operationId: listComputers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ComputerList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List every computer
      tags:
        - Computers and credentials
      x-access: auditor
  /api/admin/computers/{bot}/reset:
    post:
      operationId: resetComputer
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: An id; left out for a shared computer.
          in: query
          name: person
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Erase a computer's browser profile, and keep its files
      tags:
        - Computers and credentials
      x-access: admin
  /api/admin/computers/{bot}/stop:
    post:
      operationId: stopComputer
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: An id; left out for a shared computer.
          in: query
          name: person
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Stop a computer, and keep its logins and files
      tags:
        - Computers and credentials
      x-access: admin
  /api/admin/connectors:
    get:
      operationId: listSources
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SourceList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the sources
      tags:
        - Knowledge
      x-access: admin
    post:
      operationId: addSource
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              type: upload
              name: Policies
              readers:
                - all
            schema:
              $ref: "#/components/schemas/NewSource"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Created"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Add a source
      tags:
        - Knowledge
      x-access: admin
  /api/admin/connectors/{source}:
    delete:
      operationId: removeSource
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove a source
      tags:
        - Knowledge
      x-access: admin
    get:
      operationId: getSource
      parameters:
        - $ref: "#/components/parameters/source"
        - description: A part of the files' paths.
          in: query
          name: q
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SourceWithFiles"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a source and its files
      tags:
        - Knowledge
      x-access: admin
  /api/admin/connectors/{source}/files:
    post:
      operationId: uploadDocument
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: With its extension.
          in: query
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/octet-stream: {}
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Upload a file, in place of one of the same name
      tags:
        - Knowledge
      x-access: admin
  /api/admin/connectors/{source}/files/{document}:
    delete:
      operationId: deleteDocument
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/document"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete an uploaded file
      tags:
        - Knowledge
      x-access: admin
  /api/admin/connectors/{source}/sync:
    post:
      operationId: syncSource
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Ask for a sync
      tags:
        - Knowledge
      x-access: admin
  /api/admin/credentials:
    get:
      operationId: listCredentials
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CredentialList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the deployment's credentials
      tags:
        - Computers and credentials
      x-access: auditor
    post:
      operationId: createCredential
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              kind: mcp
              provider: wiki
              keyId: reader
              plaintext: the first wiki token
            schema:
              $ref: "#/components/schemas/NewCredential"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Credential"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Store a secret, which can never be read back
      tags:
        - Computers and credentials
      x-access: admin
  /api/admin/credentials/{id}:
    delete:
      operationId: revokeCredential
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Revoke it, and erase its secret
      tags:
        - Computers and credentials
      x-access: admin
  /api/admin/credentials/{id}/rotate:
    post:
      operationId: rotateCredential
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              plaintext: the second wiki token
            schema:
              $ref: "#/components/schemas/NewSecret"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Credential"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Replace its secret
      tags:
        - Computers and credentials
      x-access: admin
  /api/admin/embedding-model:
    delete:
      operationId: removeEmbeddingModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Search by words alone
      tags:
        - Knowledge
      x-access: admin
    put:
      description: The database needs pgvector.
      operationId: setEmbeddingModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              baseUrl: https://models.example.com/v1
              model: embed
            schema:
              $ref: "#/components/schemas/EmbeddingModel"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Turn on search by meaning
      tags:
        - Knowledge
      x-access: admin
  /api/admin/handoffs:
    get:
      operationId: listHandoffs
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HandoffList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List who may hand work to whom
      tags:
        - Routines
      x-access: auditor
    post:
      operationId: grantHandoff
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              from: risk-analyst
              to: knowledge
            schema:
              $ref: "#/components/schemas/Handoff"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Let one coworker hand work to another
      tags:
        - Routines
      x-access: admin
  /api/admin/handoffs/revoke:
    post:
      operationId: revokeHandoff
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              from: risk-analyst
              to: knowledge
            schema:
              $ref: "#/components/schemas/Handoff"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Take that away
      tags:
        - Routines
      x-access: admin
  /api/admin/identity-providers:
    get:
      operationId: listProviders
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ProviderList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the registered identity providers
      tags:
        - People
      x-access: auditor
    post:
      operationId: registerProvider
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              providerId: company
              domain: example.com
              issuer: https://id.example.com
              clientId: openbot
              clientSecret: the client secret
            schema:
              $ref: "#/components/schemas/NewProvider"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RegisteredProvider"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Register an OIDC or SAML provider
      tags:
        - People
      x-access: admin
  /api/admin/identity-providers/{provider}:
    delete:
      operationId: removeProvider
      parameters:
        - $ref: "#/components/parameters/provider"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove a provider
      tags:
        - People
      x-access: admin
  /api/admin/model:
    delete:
      operationId: forgetModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Forget that choice, so that the settings decide again
      tags:
        - Models
      x-access: admin
    get:
      operationId: getModel
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read the choice of model
      tags:
        - Models
      x-access: admin
    put:
      description: A choice is stored only if the model makes a test tool call.
      operationId: setModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              provider: compatible
              baseUrl: https://models.example.com/v1
              model: large
            schema:
              $ref: "#/components/schemas/ModelChoice"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Choose the model
      tags:
        - Models
      x-access: admin
  /api/admin/model/others:
    put:
      description: It is tested first, and replaces one of the same name.
      operationId: addOtherModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              provider: compatible
              baseUrl: https://models.example.com/v1
              model: small
            schema:
              $ref: "#/components/schemas/OtherModelChoice"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Add a model that conversations can choose
      tags:
        - Models
      x-access: admin
  /api/admin/model/others/remove:
    post:
      operationId: removeOtherModel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              model: small
            schema:
              $ref: "#/components/schemas/ModelName"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Remove such a model
      tags:
        - Models
      x-access: admin
  /api/admin/people:
    get:
      operationId: listPeople
      parameters:
        - in: query
          name: q
          schema:
            type: string
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PeopleList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List people
      tags:
        - People
      x-access: auditor
    post:
      operationId: invitePeople
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              email: buyer@example.com
              role: user
            schema:
              $ref: "#/components/schemas/Invitation"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InvitedPeople"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Invite people
      tags:
        - People
      x-access: admin
  /api/admin/people/{person}/remove:
    post:
      operationId: removePerson
      parameters:
        - $ref: "#/components/parameters/person"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Person"
          description: OK
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It is yourself, or an administrator whom the settings name.
        default:
          $ref: "#/components/responses/Error"
      summary: Remove somebody
      tags:
        - People
      x-access: admin
  /api/admin/people/{person}/restore:
    post:
      operationId: restorePerson
      parameters:
        - $ref: "#/components/parameters/person"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Person"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Let somebody in again
      tags:
        - People
      x-access: admin
  /api/admin/people/{person}/role:
    post:
      operationId: setRole
      parameters:
        - $ref: "#/components/parameters/person"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              role: auditor
            schema:
              $ref: "#/components/schemas/RoleChange"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Person"
          description: OK
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It is yourself, or an administrator whom the settings name.
        default:
          $ref: "#/components/responses/Error"
      summary: Give somebody another role
      tags:
        - People
      x-access: admin
  /api/admin/people/{person}/uninvite:
    post:
      operationId: uninvitePerson
      parameters:
        - $ref: "#/components/parameters/person"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Withdraw an invitation
      tags:
        - People
      x-access: admin
  /api/admin/plugins:
    get:
      operationId: listConnectors
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ConnectorList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the connectors
      tags:
        - Connectors
      x-access: auditor
    post:
      operationId: addConnector
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              id: wiki
              title: Wiki
              url: https://wiki.example.com/mcp
            schema:
              $ref: "#/components/schemas/NewConnector"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Plugin"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Add a connector, and list its tools
      tags:
        - Connectors
      x-access: admin
  /api/admin/plugins/{key}:
    delete:
      operationId: removeConnector
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove a connector
      tags:
        - Connectors
      x-access: admin
  /api/admin/plugins/{key}/refresh:
    post:
      operationId: refreshConnector
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Plugin"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List its tools again
      tags:
        - Connectors
      x-access: admin
  /api/admin/plugins/{key}/tools/{name}:
    patch:
      operationId: setToolEffect
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              effect: read
            schema:
              $ref: "#/components/schemas/EffectChange"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Say whether a tool reads or writes
      tags:
        - Connectors
      x-access: admin
  /api/admin/plugins/{key}/tools/{name}/grants/{bot}:
    delete:
      operationId: revokeTool
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Take it away
      tags:
        - Connectors
      x-access: admin
    put:
      operationId: grantTool
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ToolVersion"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Grant a tool to a coworker
      tags:
        - Connectors
      x-access: admin
  /api/admin/scim-token:
    delete:
      operationId: revokeScimToken
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Turn SCIM off
      tags:
        - People
      x-access: admin
    post:
      operationId: issueScimToken
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ScimToken"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Issue SCIM's token, in place of any earlier one
      tags:
        - People
      x-access: admin
  /api/admin/usage:
    get:
      operationId: getUsage
      parameters:
        - description: Such as 2027-01; this month by default.
          in: query
          name: month
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UsageReport"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a month's tokens and cost
      tags:
        - Models
      x-access: auditor
  /api/admin/usage/cap:
    delete:
      operationId: removeCap
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove the monthly cap
      tags:
        - Models
      x-access: admin
    put:
      description: A figure of 0 stops all calls. One that is left out or null is no cap of that kind.
      operationId: setCap
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              cost: 500
            schema:
              $ref: "#/components/schemas/NewCap"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Set the monthly cap
      tags:
        - Models
      x-access: admin
  /api/admin/usage/prices:
    put:
      description: "`model` alone removes them."
      operationId: setPrices
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              model: large
              input: 3
              output: 15
            schema:
              $ref: "#/components/schemas/Prices"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Set a model's prices for a million tokens
      tags:
        - Models
      x-access: admin
  /api/agent-tools/call:
    post:
      description: See mcp.md.
      operationId: callToolBack
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Callback"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CallbackReply"
          description: OK
        "401":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: A bad token, a bad or old assertion, or a turn that is no longer under way.
        "403":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: Another coworker's token.
        default:
          $ref: "#/components/responses/Error"
      security:
        - agentToken: []
      summary: Call a connector's tool from a remote agent, in mid-run
      tags:
        - Tools
      x-access: agent token
  /api/agents:
    get:
      operationId: listCoworkers
      parameters:
        - description: A part of the name or title.
          in: query
          name: q
          schema:
            type: string
        - description: Lists those that you have hidden, in place of the others.
          in: query
          name: hidden
          schema:
            type: boolean
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CoworkerList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List coworkers
      tags:
        - Coworkers
      x-access: signed in
    post:
      operationId: createCoworker
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              name: Buyer
              title: Purchasing
              roleDescription: Orders office supplies.
            schema:
              $ref: "#/components/schemas/NewCoworker"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Coworker"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a coworker
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/test-connection:
    post:
      operationId: testConnection
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              endpoint: https://agent.example.com/ag-ui
            schema:
              $ref: "#/components/schemas/ConnectionTest"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TestResult"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Try an AG-UI endpoint
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}:
    delete:
      operationId: deleteCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a coworker
      tags:
        - Coworkers
      x-access: signed in
    get:
      operationId: getCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Coworker"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a coworker
      tags:
        - Coworkers
      x-access: signed in
    patch:
      description: For its owner and administrators. Fields that are left out stay.
      operationId: changeCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              title: Procurement
            schema:
              $ref: "#/components/schemas/CoworkerChange"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Coworker"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Change a coworker
      tags:
        - Coworkers
      x-access: signed in
    put:
      operationId: putCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              visibility: public
            schema:
              $ref: "#/components/schemas/CoworkerChange"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Coworker"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: The same as PATCH
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/agree:
    post:
      operationId: agreeToCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: Names the endpoint that you were shown. If it has changed again, the answer is 409.
          in: query
          name: to
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Agree to its changed endpoint
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/callback-token:
    delete:
      operationId: revokeCallbackToken
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Revoke its call-back token
      tags:
        - Coworkers
      x-access: signed in
    post:
      description: For its owner and administrators.
      operationId: issueCallbackToken
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CallbackToken"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Issue its call-back token, in place of any earlier one
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/duplicate:
    post:
      operationId: duplicateCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Coworker"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a private copy
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/export:
    get:
      operationId: exportCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
      responses:
        "200":
          content:
            application/yaml: {}
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Export it as a file for a tenant package
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/hide:
    post:
      operationId: hideCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Take it off your lists
      tags:
        - Coworkers
      x-access: signed in
  /api/agents/{bot}/unhide:
    post:
      operationId: unhideCoworker
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Put it back on your lists
      tags:
        - Coworkers
      x-access: signed in
  /api/api-keys:
    get:
      operationId: listApiKeys
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ApiKeyList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the API keys that you have saved for commands
      tags:
        - Tools
      x-access: signed in
    post:
      operationId: saveApiKey
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              host: api.shop.example
              variable: SHOP_API_KEY
              key: an-example-key
              bots:
                - risk-analyst
            schema:
              $ref: "#/components/schemas/NewAPIKey"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Created"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Save an API key for a host, which can never be read back
      tags:
        - Tools
      x-access: signed in
  /api/api-keys/{id}:
    delete:
      operationId: deleteApiKey
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a saved API key
      tags:
        - Tools
      x-access: signed in
  /api/api-keys/{id}/bots:
    put:
      operationId: grantApiKey
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              bots:
                - risk-analyst
            schema:
              $ref: "#/components/schemas/ApiKeyUsers"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Choose which coworkers may use an API key
      tags:
        - Tools
      x-access: signed in
  /api/approvals:
    get:
      description: The oldest 200, oldest first.
      operationId: listApprovals
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ApprovalList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List what waits for you
      tags:
        - Approvals
      x-access: signed in
  /api/approvals/{id}:
    get:
      operationId: getApproval
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Approval"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read an approval, open or closed
      tags:
        - Approvals
      x-access: signed in
    post:
      description: "`note` is the reason; a question's answer; an option's id; or an interrupt's answer as JSON text."
      operationId: answerApproval
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              decision: approved
            schema:
              $ref: "#/components/schemas/ApprovalAnswer"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Approval"
          description: OK
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It has been answered, or has lapsed.
        default:
          $ref: "#/components/responses/Error"
      summary: Answer it
      tags:
        - Approvals
      x-access: signed in
  /api/bots:
    get:
      description: Those that you have hidden are left out.
      operationId: listBots
      parameters:
        - description: A part of the name or title.
          in: query
          name: q
          schema:
            type: string
        - description: Lists those that you have hidden, in place of the others.
          in: query
          name: hidden
          schema:
            type: boolean
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UsableCoworkers"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the coworkers that you can use
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/control:
    get:
      operationId: getControl
      parameters:
        - $ref: "#/components/parameters/bot"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Control"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: See who drives the browser
      tags:
        - Tools
      x-access: signed in
    post:
      operationId: setControl
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              holder: human
            schema:
              $ref: "#/components/schemas/ControlChange"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Control"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Take the wheel, or hand it back
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/file:
    delete:
      operationId: deleteFile
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
        - in: query
          name: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a file, or a folder with all in it
      tags:
        - Tools
      x-access: signed in
    get:
      operationId: downloadFile
      parameters:
        - $ref: "#/components/parameters/bot"
        - in: query
          name: path
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/octet-stream: {}
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Download a file
      tags:
        - Tools
      x-access: signed in
    post:
      description: The body is the file, of at most 200 MB.
      operationId: uploadFile
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
        - in: query
          name: path
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/octet-stream: {}
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SavedFile"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Upload a file
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/file/rename:
    post:
      operationId: renameFile
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              path: draft.txt
              to: reports/may.txt
            schema:
              $ref: "#/components/schemas/Renaming"
        required: true
      responses:
        "204":
          description: No Content
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: The name is taken.
        default:
          $ref: "#/components/responses/Error"
      summary: Rename or move a file or a folder
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/files:
    get:
      operationId: listFiles
      parameters:
        - $ref: "#/components/parameters/bot"
        - description: The folder; the top by default.
          in: query
          name: path
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Folder"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List a folder of the workspace
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/folder:
    get:
      description: It may hold at most 1 GB and 50,000 files.
      operationId: downloadFolder
      parameters:
        - $ref: "#/components/parameters/bot"
        - description: The folder; the top by default.
          in: query
          name: path
          schema:
            type: string
      responses:
        "200":
          content:
            application/zip: {}
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Download a folder as a ZIP file
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/marks:
    get:
      description: They are the `seen.*` that a conversation takes on by reading it.
      operationId: getFileMarks
      parameters:
        - $ref: "#/components/parameters/bot"
        - description: The folder; the top by default.
          in: query
          name: path
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Seen"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read the marks of a file or a folder
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/marks/clear:
    post:
      description: It answers with those that are left.
      operationId: clearFileMarks
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              path: .
            schema:
              $ref: "#/components/schemas/MarksToClear"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Seen"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Clear marks of a file or a folder
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/tools:
    get:
      operationId: listTools
      parameters:
        - $ref: "#/components/parameters/bot"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List a coworker's tools
      tags:
        - Tools
      x-access: signed in
  /api/bots/{bot}/tools/{tool}:
    post:
      description: The body is the arguments, of at most 8 MB. The answer is what a model would read, to which each tool adds fields of its own.
      operationId: callTool
      parameters:
        - $ref: "#/components/parameters/bot"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              path: .
            schema:
              additionalProperties: {}
              type: object
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: OK
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: It waits for a person, and runs when they approve. Read the result from the approval.
        "400":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: The arguments do not fit.
        "403":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: Refused, with `rule` and `reason`.
        "404":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: There is no such coworker or tool.
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: "`staleRefs`, `humanHasControl` or `stopped`."
        "422":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: It was permitted and tried, and failed.
        "502":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: "`outcomeUnknown`: it may or may not have happened."
        "503":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ToolResult"
          description: The decision could not be recorded, so nothing was done.
        default:
          $ref: "#/components/responses/Error"
      summary: Make one governed call
      tags:
        - Tools
      x-access: signed in
  /api/channels:
    get:
      description: The pinned come first, then the last active.
      operationId: listChannels
      parameters:
        - in: query
          name: archived
          schema:
            type: boolean
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChannelList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your channels
      tags:
        - Conversations
      x-access: signed in
    post:
      operationId: createChannel
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              agentIds:
                - risk-analyst
            schema:
              $ref: "#/components/schemas/NewChannel"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Created"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Start a channel
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}:
    delete:
      operationId: deleteChannel
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a channel
      tags:
        - Conversations
      x-access: signed in
    get:
      operationId: getChannel
      parameters:
        - $ref: "#/components/parameters/channel"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Channel"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a channel
      tags:
        - Conversations
      x-access: signed in
    patch:
      operationId: changeChannel
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              title: Orders
              pinned: true
            schema:
              $ref: "#/components/schemas/ChannelChange"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Rename a channel, choose its model, or mark it in your list
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/continue:
    post:
      operationId: continueTurn
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: No turn is paused.
        default:
          $ref: "#/components/responses/Error"
      summary: Continue a turn that paused at a limit
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/export:
    get:
      operationId: exportChannel
      parameters:
        - $ref: "#/components/parameters/channel"
        - in: query
          name: format
          schema:
            enum:
              - json
              - md
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChannelExport"
            text/markdown: {}
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Export all that you see of a channel
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/members:
    post:
      description: For the channel's owner. Name one of the two.
      operationId: addMember
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              agentId: knowledge
            schema:
              $ref: "#/components/schemas/Member"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Add a person or a coworker
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/members/remove:
    post:
      operationId: removeMember
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              agentId: knowledge
            schema:
              $ref: "#/components/schemas/Member"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Take out a person or a coworker, or leave
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/messages:
    get:
      description: "Oldest first, as messages of the AG-UI protocol: your own threads with their tool calls, those of your routines and handoffs, and other members' messages. With a limit it gives the newest, and each next part is older."
      operationId: listMessages
      parameters:
        - $ref: "#/components/parameters/channel"
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
        - description: All by default.
          in: query
          name: limit
          schema:
            maximum: 5000
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MessageList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a channel's messages
      tags:
        - Conversations
      x-access: signed in
    post:
      description: Messages that are sent during a turn share the next turn, unless they steer.
      operationId: sendMessage
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              text: say Hello
            schema:
              $ref: "#/components/schemas/NewMessage"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        "429":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: Too many messages in a minute.
        default:
          $ref: "#/components/responses/Error"
      summary: Send a message
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/messages/{item}/remove:
    post:
      operationId: removeQueuedMessage
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/item"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove a message that is not sent yet
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/messages/{item}/send:
    post:
      operationId: sendKeptMessage
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/item"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        default:
          $ref: "#/components/responses/Error"
      summary: Send a message that was kept when a turn was stopped
      tags:
        - Conversations
      x-access: signed in
  /api/channels/{channel}/queue:
    get:
      operationId: listQueuedMessages
      parameters:
        - $ref: "#/components/parameters/channel"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MessageQueue"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your messages that are not sent yet
      tags:
        - Conversations
      x-access: signed in
  /api/computers/policy:
    get:
      operationId: getPolicy
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Policy"
          description: OK
          headers:
            ETag:
              description: The policy's version.
              schema:
                type: string
        default:
          $ref: "#/components/responses/Error"
      summary: Read the policy
      tags:
        - Rules
      x-access: auditor
    put:
      description: At most 2,000 rules of 8 KB each.
      operationId: replacePolicy
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - description: The ETag of the version that you edited.
          in: header
          name: If-Match
          schema:
            type: string
      requestBody:
        content:
          application/json:
            example:
              mode: enforce
              deny:
                - name: No forms
                  when: form.submits
              allow:
                - "true"
              ask:
                - key == 'Tab'
            schema:
              $ref: "#/components/schemas/Policy"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Policy"
          description: OK
          headers:
            ETag:
              description: The policy's version.
              schema:
                type: string
            OpenBot-Note:
              description: One for each of the first ten notes on the saved policy, as a quoted string.
              schema:
                type: string
        "400":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: A rule does not compile, or the JSON has a mistake.
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: There is a newer version than `If-Match` names.
        default:
          $ref: "#/components/responses/Error"
      summary: Replace the policy
      tags:
        - Rules
      x-access: admin
  /api/computers/policy/replay:
    post:
      operationId: replayPolicy
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              mode: enforce
              deny:
                - intent == 'navigate'
              allow:
                - "true"
            schema:
              $ref: "#/components/schemas/Policy"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Replay"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Try a policy on past decisions, without saving it
      tags:
        - Rules
      x-access: admin
  /api/given-files:
    get:
      description: Those of your channels, and those given to you outside any turn. The newest come first.
      operationId: listGivenFiles
      parameters:
        - description: Only those of this channel.
          in: query
          name: channel
          schema:
            type: string
        - description: Only those of this turn.
          in: query
          name: run
          schema:
            type: string
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GivenList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the files that coworkers have given
      tags:
        - Conversations
      x-access: signed in
  /api/given-files/{given}:
    delete:
      operationId: removeGivenFile
      parameters:
        - $ref: "#/components/parameters/given"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove a file that was given to you, and its card
      tags:
        - Conversations
      x-access: signed in
    get:
      operationId: downloadGivenFile
      parameters:
        - $ref: "#/components/parameters/given"
      responses:
        "200":
          content:
            application/octet-stream: {}
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Download a file as it was given
      tags:
        - Conversations
      x-access: signed in
  /api/hooks/{routine}:
    post:
      description: The body has at most 1 MiB. The same delivery again gets the same run.
      operationId: deliverWebhook
      parameters:
        - $ref: "#/components/parameters/routine"
      requestBody:
        content:
          "*/*":
            example: "{\"order\": 1001}"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        "204":
          description: GitHub's `ping`, which starts nothing.
        "401":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: A wrong signature or time, or no such webhook.
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: The routine or its work is paused.
        "429":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: Over 5 runs at once, or 60 in an hour.
        default:
          $ref: "#/components/responses/Error"
      security:
        - standardWebhook: []
        - githubSignature: []
      summary: Deliver a signed event
      tags:
        - Routines
      x-access: signed delivery
  /api/logins:
    get:
      operationId: listLogins
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LoginList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your saved logins
      tags:
        - Tools
      x-access: signed in
    post:
      operationId: saveLogin
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              site: https://shop.example
              username: desk
              password: correct horse battery
              bots:
                - risk-analyst
            schema:
              $ref: "#/components/schemas/NewLogin"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Created"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Save a login, which can never be read back
      tags:
        - Tools
      x-access: signed in
  /api/logins/{id}:
    delete:
      operationId: deleteLogin
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a saved login
      tags:
        - Tools
      x-access: signed in
  /api/logins/{id}/bots:
    put:
      operationId: grantLogin
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              bots:
                - risk-analyst
            schema:
              $ref: "#/components/schemas/LoginUsers"
        required: true
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Choose which coworkers may use a login
      tags:
        - Tools
      x-access: signed in
  /api/me:
    get:
      operationId: getMe
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Me"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read your account
      tags:
        - Account
      x-access: any role
    patch:
      operationId: changeMe
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              timezone: Europe/Paris
            schema:
              $ref: "#/components/schemas/PreferencesChange"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Me"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Change your preferences
      tags:
        - Account
      x-access: any role
  /api/memories:
    get:
      description: A coworker keeps at most 200 facts about a person.
      operationId: listMemories
      parameters:
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FactList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List what coworkers remember about you
      tags:
        - Tools
      x-access: signed in
  /api/memories/{id}:
    delete:
      operationId: deleteMemory
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a fact
      tags:
        - Tools
      x-access: signed in
  /api/pauses:
    delete:
      operationId: resume
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - in: query
          name: bot
          schema:
            type: string
        - in: query
          name: person
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Lift the pause that has exactly this scope
      tags:
        - Rules
      x-access: admin
    get:
      operationId: listPauses
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pauses"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the pauses
      tags:
        - Rules
      x-access: auditor
    post:
      description: With neither `bot` nor `person` it pauses everything.
      operationId: pause
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              bot: general-assistant
              reason: A drill
            schema:
              $ref: "#/components/schemas/NewPause"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pauses"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Stop everything, one coworker or one person
      tags:
        - Rules
      x-access: admin
  /api/playbooks:
    get:
      operationId: listPlaybooks
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PlaybookList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your playbooks
      tags:
        - Playbooks
      x-access: signed in
    post:
      description: Any text of a step may hold `{{parameter}}`.
      operationId: createPlaybook
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              name: Take a note
              agentId: risk-analyst
              parameters:
                - name: text
              steps:
                - do: write
                  name: note.txt
                  value: "{{text}}"
            schema:
              $ref: "#/components/schemas/NewPlaybook"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Playbook"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Save a playbook
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}:
    delete:
      operationId: deletePlaybook
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a playbook
      tags:
        - Playbooks
      x-access: signed in
    get:
      operationId: getPlaybook
      parameters:
        - $ref: "#/components/parameters/playbook"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Playbook"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a playbook
      tags:
        - Playbooks
      x-access: signed in
    put:
      operationId: replacePlaybook
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              name: Keep a note
              agentId: risk-analyst
              parameters:
                - name: text
              steps:
                - do: write
                  name: note.txt
                  value: "{{text}}"
            schema:
              $ref: "#/components/schemas/NewPlaybook"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Playbook"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Replace a playbook
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/batches:
    post:
      description: At most 10 MB and 10,000 rows. Nothing runs until the batch is started.
      operationId: createBatch
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: The file's name.
          in: query
          name: name
          schema:
            type: string
      requestBody:
        content:
          application/octet-stream: {}
          text/csv:
            example: |
              text
              Hello
              Goodbye
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Batch"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a batch of a CSV or XLSX file, with a run for each row
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/batches/{batch}:
    delete:
      operationId: deleteBatch
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/batch"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Forget a batch
      tags:
        - Playbooks
      x-access: signed in
    get:
      operationId: getBatch
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/batch"
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Batch"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a batch and its rows
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/batches/{batch}/pause:
    post:
      operationId: pauseBatch
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/batch"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Pause a batch
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/batches/{batch}/retry:
    post:
      operationId: retryBatchRow
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/batch"
        - $ref: "#/components/parameters/idempotencyKey"
        - description: The row's line in the file.
          in: query
          name: line
          required: true
          schema:
            type: integer
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Run a row that did not finish again, from its first step
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/batches/{batch}/start:
    post:
      operationId: startBatch
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/batch"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Go on with the first row that was never begun
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/run:
    post:
      operationId: runPlaybook
      parameters:
        - $ref: "#/components/parameters/playbook"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              values:
                text: Hello
            schema:
              $ref: "#/components/schemas/PlaybookValues"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StartedPlaybook"
          description: Accepted
        default:
          $ref: "#/components/responses/Error"
      summary: Run it
      tags:
        - Playbooks
      x-access: signed in
  /api/playbooks/{playbook}/runs:
    get:
      operationId: listPlaybookRuns
      parameters:
        - $ref: "#/components/parameters/playbook"
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PlaybookRunList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List its runs, newest first
      tags:
        - Playbooks
      x-access: signed in
  /api/route:
    post:
      operationId: routeMessage
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              text: "@Knowledge How much may a hotel cost?"
            schema:
              $ref: "#/components/schemas/MessageToRoute"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Route"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Ask which coworker would answer a message
      tags:
        - Conversations
      x-access: signed in
  /api/routines:
    get:
      operationId: listRoutines
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RoutineList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your routines
      tags:
        - Routines
      x-access: signed in
    post:
      operationId: createRoutine
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              agentId: risk-analyst
              instruction: Sum up the news.
              cron: 0 9 * * 1-5
              timezone: Europe/Paris
            schema:
              $ref: "#/components/schemas/NewRoutine"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Routine"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a routine
      tags:
        - Routines
      x-access: signed in
  /api/routines/{id}:
    delete:
      operationId: deleteRoutine
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a routine
      tags:
        - Routines
      x-access: signed in
    get:
      operationId: getRoutine
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Routine"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a routine
      tags:
        - Routines
      x-access: signed in
    patch:
      operationId: changeRoutine
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              enabled: false
            schema:
              $ref: "#/components/schemas/RoutineChange"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Routine"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Change a routine
      tags:
        - Routines
      x-access: signed in
  /api/routines/{id}/history:
    get:
      operationId: listRoutineHistory
      parameters:
        - $ref: "#/components/parameters/id"
        - description: The previous answer's nextCursor.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RoutineHistory"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List its runs and missed slots, newest first
      tags:
        - Routines
      x-access: signed in
  /api/routines/{id}/run:
    post:
      operationId: runRoutine
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It is running.
        default:
          $ref: "#/components/responses/Error"
      summary: Run it now
      tags:
        - Routines
      x-access: signed in
  /api/routines/{id}/webhook:
    delete:
      operationId: deleteWebhook
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Remove its webhook
      tags:
        - Routines
      x-access: signed in
    post:
      operationId: createWebhook
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Webhook"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Give it a webhook, in place of any earlier one
      tags:
        - Routines
      x-access: signed in
  /api/runs/{run}:
    get:
      operationId: getRun
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read how a turn stands
      tags:
        - Conversations
      x-access: signed in
  /api/runs/{run}/changes:
    get:
      operationId: listRunChanges
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChangeList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List the files that a turn changed
      tags:
        - Conversations
      x-access: signed in
  /api/runs/{run}/diff:
    get:
      operationId: getRunDiff
      parameters:
        - $ref: "#/components/parameters/run"
        - in: query
          name: path
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FileDiff"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read how a turn changed a file
      tags:
        - Conversations
      x-access: signed in
  /api/runs/{run}/playbook:
    get:
      operationId: draftPlaybook
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Playbook"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Draft a playbook from a turn, or from its repair
      tags:
        - Playbooks
      x-access: signed in
  /api/runs/{run}/retry:
    post:
      operationId: retryRun
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Started"
          description: Accepted
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It is not your last, or it neither failed nor was stopped.
        default:
          $ref: "#/components/responses/Error"
      summary: Try your last turn again
      tags:
        - Conversations
      x-access: signed in
  /api/runs/{run}/rewind:
    post:
      description: It does not undo what was sent. A file that has changed since is left alone, as a conflict, and the others are restored.
      operationId: rewindRun
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example: {}
            schema:
              $ref: "#/components/schemas/Rewinding"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Rewound"
          description: OK
        "409":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: The turn is still under way.
        default:
          $ref: "#/components/responses/Error"
      summary: Put a turn's files back, or undo that
      tags:
        - Conversations
      x-access: signed in
  /api/runs/{run}/stop:
    post:
      operationId: stopRun
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Stop a turn
      tags:
        - Conversations
      x-access: signed in
  /api/search:
    get:
      operationId: search
      parameters:
        - description: Words and quoted phrases, all of which must occur.
          in: query
          name: q
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SearchResult"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Search your channels and messages
      tags:
        - Conversations
      x-access: signed in
  /api/skills:
    get:
      operationId: listSkills
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SkillList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your skills and the deployment's
      tags:
        - Coworkers
      x-access: signed in
    post:
      operationId: createSkill
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              slug: weekly-report
              title: Weekly report
              instructions: Five lines, the numbers first.
            schema:
              $ref: "#/components/schemas/NewSkill"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedSkill"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a skill
      tags:
        - Coworkers
      x-access: signed in
  /api/skills/import:
    post:
      operationId: importSkill
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - in: query
          name: global
          schema:
            type: boolean
      requestBody:
        content:
          text/markdown:
            example: |
              ---
              name: standup
              description: Three lines.
              ---
              Say what is done, next and stuck.
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedSkill"
          description: Created
        default:
          $ref: "#/components/responses/Error"
      summary: Make a skill from a SKILL.md
      tags:
        - Coworkers
      x-access: signed in
  /api/skills/{skill}:
    delete:
      operationId: deleteSkill
      parameters:
        - $ref: "#/components/parameters/skill"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Delete a skill
      tags:
        - Coworkers
      x-access: signed in
    get:
      operationId: getSkill
      parameters:
        - $ref: "#/components/parameters/skill"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Skill"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Read a skill
      tags:
        - Coworkers
      x-access: signed in
    put:
      description: Fields that are left out stay.
      operationId: changeSkill
      parameters:
        - $ref: "#/components/parameters/skill"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              summary: For Mondays.
            schema:
              $ref: "#/components/schemas/SkillChange"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Change a skill
      tags:
        - Coworkers
      x-access: signed in
  /api/standing-approvals:
    get:
      description: The newest 1,000 that can still be used.
      operationId: listStandingApprovals
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StandingList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your standing approvals
      tags:
        - Approvals
      x-access: signed in
    post:
      operationId: giveStandingApproval
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              routine: …
              rule: Ask before what cannot be taken back
              site: mail.example
              consequences:
                - send
              most: 3
            schema:
              $ref: "#/components/schemas/AdvanceApproval"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StandingID"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: Approve in advance, for a routine or a batch
      tags:
        - Approvals
      x-access: signed in
  /api/standing-approvals/{id}:
    delete:
      description: An administrator can revoke anybody's.
      operationId: revokeStandingApproval
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Revoke one
      tags:
        - Approvals
      x-access: signed in
  /api/tokens:
    get:
      operationId: listTokens
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TokenList"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      summary: List your API tokens
      tags:
        - Account
      x-access: any role
    post:
      operationId: createToken
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            example:
              name: Reports
              days: 30
            schema:
              $ref: "#/components/schemas/NewToken"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedToken"
          description: Created
        "403":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: An API token cannot make another.
        default:
          $ref: "#/components/responses/Error"
      summary: Make an API token
      tags:
        - Account
      x-access: any role
  /api/tokens/{token}:
    delete:
      operationId: revokeToken
      parameters:
        - $ref: "#/components/parameters/token"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Error"
      summary: Revoke an API token
      tags:
        - Account
      x-access: any role
  /healthz:
    get:
      operationId: getHealth
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Health"
          description: OK
        default:
          $ref: "#/components/responses/Error"
      security: []
      summary: Whether the process lives
      tags:
        - Health
      x-access: public
  /readyz:
    get:
      operationId: getReadiness
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Health"
          description: OK
        "503":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
          description: It cannot.
        default:
          $ref: "#/components/responses/Error"
      security: []
      summary: Whether it can do work
      tags:
        - Health
      x-access: public
security:
  - bearer: []
servers:
  - url: http://127.0.0.1:3001
tags:
  - description: For a supervisor.
    name: Health
  - description: Channels, messages and turns. See channels.md and turns.md.
    name: Conversations
  - description: A coworker's tools and computer, in a standing thread of yours with it. See browser.md and computers.md.
    name: Tools
  - description: What waits for a person. See using.md.
    name: Approvals
  - description: Coworkers and skills. See coworkers.md.
    name: Coworkers
  - description: Work on a schedule or on a webhook, and handoff. See routines.md.
    name: Routines
  - description: Steps that are replayed with no model. See playbooks.md.
    name: Playbooks
  - description: Your own settings and tokens. See sign-in.md.
    name: Account
  - description: The policy and the pauses. See rules.md.
    name: Rules
  - description: The audit log. See audit.md.
    name: Audit
  - description: Who may come in. See sign-in.md.
    name: People
  - description: See computers.md and credentials.md.
    name: Computers and credentials
  - description: The model of built-in coworkers, and what is used. See models.md.
    name: Models
  - description: MCP servers, their tools and grants. See mcp.md.
    name: Connectors
  - description: The sources that coworkers search. See knowledge.md.
    name: Knowledge
  - description: What coworkers can show. See components.md.
    name: Components
