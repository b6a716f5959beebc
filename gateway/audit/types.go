package audit

import "openbot/db"

// Type says what a row records. Its values are stored and published, so they never change.
type Type = db.AuditType

// The types of row.
const (
	AgentEscalated     Type = "agent.escalated"
	HandoffDelivered   Type = "agent.handoff_delivered"
	HandoffFailed      Type = "agent.handoff_failed"
	HandoffGranted     Type = "agent.handoff_granted"
	HandoffOffered     Type = "agent.handoff_offered"
	HandoffRefused     Type = "agent.handoff_refused"
	HandoffRetried     Type = "agent.handoff_retried"
	HandoffRevoked     Type = "agent.handoff_revoked"
	AgentStreamStalled Type = "agent.stream_stalled"

	ApprovalApproved Type = "approval.approved"
	ApprovalDeclined Type = "approval.declined"
	ApprovalLapsed   Type = "approval.lapsed"

	ContentExpired  Type = "audit.content_expired"
	Exported        Type = "audit.exported"
	NotesDropped    Type = "audit.notes_dropped"
	PersonErased    Type = "audit.person_erased"
	PictureViewed   Type = "audit.picture_viewed"
	PicturesExpired Type = "audit.pictures_expired"
	RowRejected     Type = "audit.row_rejected"

	BackupRestored Type = "backup.restored"
	BackupStarted  Type = "backup.started"

	CoworkerCallbackTokenIssued  Type = "bot.callback_token_issued"
	CoworkerCallbackTokenRevoked Type = "bot.callback_token_revoked"
	CoworkerCreated              Type = "bot.created"
	CoworkerDeclined             Type = "bot.declined"
	CoworkerDeleted              Type = "bot.deleted"
	CoworkerDuplicated           Type = "bot.duplicated"
	CoworkerEndpointAgreed       Type = "bot.endpoint_agreed"
	CoworkerHidden               Type = "bot.hidden"
	CoworkerRetired              Type = "bot.retired"
	CoworkerUnhidden             Type = "bot.unhidden"
	CoworkerUpdated              Type = "bot.updated"

	ChannelRouted Type = "channel.routed"

	ComponentDraftSaved      Type = "component.draft_saved"
	ComponentFunctionCalled  Type = "component.function_called"
	ComponentFunctionFailed  Type = "component.function_failed"
	ComponentFunctionGranted Type = "component.function_granted"
	ComponentFunctionRefused Type = "component.function_refused"
	ComponentFunctionRevoked Type = "component.function_revoked"
	ComponentGranted         Type = "component.granted"
	ComponentPublished       Type = "component.published"
	ComponentRefused         Type = "component.refused"
	ComponentRevoked         Type = "component.revoked"
	ComponentUnpublished     Type = "component.unpublished"

	ActionAllowed           Type = "computer.action_allowed"
	ActionAsked             Type = "computer.action_asked"
	ActionDone              Type = "computer.action_done"
	ActionFailed            Type = "computer.action_failed"
	ActionRefused           Type = "computer.action_refused"
	ComputerControlReleased Type = "computer.control_released"
	ComputerControlTaken    Type = "computer.control_taken"
	ComputerHelpRequested   Type = "computer.help_requested"
	ComputerIsolationLoaded Type = "computer.isolation_loaded"
	ComputerPersonActed     Type = "computer.person_acted"
	DownloadFailed          Type = "computer.download_failed"
	PictureTaken            Type = "computer.picture_taken"
	ComputerPolicyChanged   Type = "computer.policy_changed"
	ComputerPolicyLoaded    Type = "computer.policy_loaded"
	ComputerReset           Type = "computer.reset"
	ComputerSecretRequested Type = "computer.secret_requested"
	ComputerSecretSupplied  Type = "computer.secret_supplied"
	ComputerStopped         Type = "computer.stopped"
	ComputerViewed          Type = "computer.viewed"

	ConfigurationChanged Type = "configuration.changed"

	CredentialCreated Type = "credential.created"
	CredentialRevoked Type = "credential.revoked"
	CredentialRotated Type = "credential.rotated"

	IdentityProviderRegistered Type = "identity_provider.registered"
	IdentityProviderRemoved    Type = "identity_provider.removed"

	KeyRotated Type = "key.rotated"

	KnowledgeAccountChanged  Type = "knowledge.account_changed"
	KnowledgeEncodingChanged Type = "knowledge.encoding_changed"
	KnowledgeFileDeleted     Type = "knowledge.file_deleted"
	KnowledgeFileUploaded    Type = "knowledge.file_uploaded"
	KnowledgeModelChanged    Type = "knowledge.model_changed"
	KnowledgeReadersChanged  Type = "knowledge.readers_changed"
	KnowledgeSourceAdded     Type = "knowledge.source_added"
	KnowledgeSourceRemoved   Type = "knowledge.source_removed"
	KnowledgeSyncRequested   Type = "knowledge.sync_requested"

	ConnectorAccountConnected      Type = "mcp.account_connected"
	ConnectorAccountDisconnected   Type = "mcp.account_disconnected"
	ConnectorCallAllowed           Type = "mcp.call_allowed"
	ConnectorCallAsked             Type = "mcp.call_asked"
	ConnectorCallFailed            Type = "mcp.call_failed"
	ConnectorCallRejected          Type = "mcp.call_rejected"
	ConnectorCallSucceeded         Type = "mcp.call_succeeded"
	ConnectorCallbackRefused       Type = "mcp.callback_refused"
	ConnectorGrantLapsed           Type = "mcp.grant_lapsed"
	ConnectorOAuthClientRegistered Type = "mcp.oauth_client_registered"
	ConnectorToolsDiscovered       Type = "mcp.tools_discovered"

	MemoryDeleted Type = "memory.deleted"
	MemoryEdited  Type = "memory.edited"

	PauseEnded   Type = "pause.ended"
	PauseStarted Type = "pause.started"

	PersonAccessRestored       Type = "person.access_restored"
	PersonAccessRevoked        Type = "person.access_revoked"
	PersonAdminByConfiguration Type = "person.admin_by_configuration"
	PersonExported             Type = "person.exported"
	PersonInvited              Type = "person.invited"
	PersonJoined               Type = "person.joined"
	PersonProvisioned          Type = "person.provisioned"
	PersonRoleChanged          Type = "person.role_changed"
	PersonSucceeded            Type = "person.succeeded"
	PersonUninvited            Type = "person.uninvited"
	PersonUpdated              Type = "person.updated"

	PlaybookDeleted Type = "playbook.deleted"
	PlaybookSaved   Type = "playbook.saved"

	RoutineCreated         Type = "routines.created"
	RoutineDeleted         Type = "routines.deleted"
	RoutineDispatchRefused Type = "routines.dispatch_refused"
	RoutineSwitchedOff     Type = "routines.switched_off"
	RoutineUpdated         Type = "routines.updated"
	RoutineWebhookRemoved  Type = "routines.webhook_removed"
	RoutineWebhookSet      Type = "routines.webhook_set"

	SessionLinkIssued Type = "session.link_issued"
	SessionRefused    Type = "session.refused"
	SessionSignedIn   Type = "session.signed_in"

	TokenCreated Type = "token.created"
	TokenRevoked Type = "token.revoked"
)
