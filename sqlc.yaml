version: "2"
sql:
  - engine: postgresql
    schema: db/migrations
    queries: queries
    gen:
      go:
        package: db
        out: db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        initialisms: [id, url, api, totp]
        # The schema has older words for a coworker, a connector and a turn.
        rename:
          asker_run: AskerTurn
          bot: Coworker
          bot_access: CoworkerAccess
          bot_id: CoworkerID
          bot_ids: CoworkerIds
          bot_skill: CoworkerSkill
          bots: Coworkers
          by_bot: ByCoworker
          channel_bot: ChannelCoworker
          from_bot: FromCoworker
          hidden_bot: HiddenCoworker
          mcp_client: MCPClient
          mcp_grant: ConnectorGrant
          mcp_result_part: ConnectorResultPart
          mcp_server: Connector
          mcp_tool: ConnectorTool
          run: Turn
          run_id: TurnID
          runs: Turns
          to_bot: ToCoworker
        overrides:
          - { column: audit_events.event_type, go_type: { type: AuditType } }
          - { column: approvals.tool, go_type: openbot/gateway/base/toolname.Name }
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
          - { db_type: jsonb, go_type: encoding/json.RawMessage }
          - { db_type: jsonb, nullable: true, go_type: encoding/json.RawMessage }
          - { db_type: json, go_type: encoding/json.RawMessage }
          - { db_type: json, nullable: true, go_type: encoding/json.RawMessage }
          - { db_type: pg_catalog.json, go_type: encoding/json.RawMessage }
          - { db_type: pg_catalog.json, nullable: true, go_type: encoding/json.RawMessage }
