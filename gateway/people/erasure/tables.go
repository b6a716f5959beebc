package erasure

// personalTable says which rows of a table are a person's, and what erasure does to them. $1 is the person's id.
type personalTable struct {
	table, where string
	// erase is drop, stays, or the assignments that take the person out of a row that others need.
	erase string
}

const (
	drop = "drop"
	// stays is for a row that names the person by id alone, or that the audit log erases by its own rules.
	stays = "stays"
)

const (
	byPerson    = "person_id = $1"
	byOwner     = "owner_id = $1"
	byThread    = "thread_id IN (SELECT id FROM threads WHERE person_id = $1)"
	byTurn      = "run_id IN (SELECT id FROM runs WHERE person_id = $1)"
	byItem      = "item_id IN (SELECT id FROM items WHERE person_id = $1)"
	byPlaybook  = "playbook_id IN (SELECT id FROM playbooks WHERE person_id = $1)"
	byEvent     = "event_id IN (SELECT id FROM audit_events WHERE $1 IN (actor_id, target_id))"
	theirEmail  = "(SELECT email FROM people WHERE id = $1)"
	byGivenFile = "file_id IN (SELECT id FROM given_files WHERE person_id = $1)"
	// A public coworker is the company's, whoever made it.
	privateCoworkers  = "(SELECT id FROM bots WHERE owner_id = $1 AND NOT public)"
	byPrivateCoworker = "bot_id IN " + privateCoworkers
	theirWorkspaces   = "(owner_id = $1 OR (owner_id = '' AND " + byPrivateCoworker + "))"
	byWorkspace       = "workspace_id IN (SELECT id FROM workspaces WHERE " + theirWorkspaces + ")"
	theirSecrets      = "(SELECT id FROM credentials WHERE owner_id = $1 OR (kind = 'agent' AND key_id IN " +
		privateCoworkers + "))"
	nextMember = "(SELECT min(person_id) FROM channel_members WHERE channel_id = channels.id AND person_id <> $1)"
)

// personalTables is in the order of erasure: a row goes before those by which it is found.
var personalTables = []personalTable{
	{"chat_outbox", byPerson, drop},
	{"chat_events", byPerson, drop},
	{"chat_turns", byPerson, drop},
	{"chat_routines", byPerson, drop},
	{"chat_conversations", byPerson, drop},
	{"chat_links", byPerson, drop},
	{"chat_link_codes", byPerson, drop},
	{"standing_approvals", byPerson, drop},
	{"batch_rows", "batch_id IN (SELECT id FROM batches WHERE " + byPlaybook + ")", drop},
	{"batches", byPlaybook, drop},
	{"plays", byPlaybook, drop},
	{"playbooks", byPerson, drop},
	{"sightings", byItem, drop},
	{"routine_entries", "routine_id IN (SELECT id FROM routines WHERE person_id = $1)", drop},
	{"routines", byPerson, drop},
	{"checkpoint_changes", byTurn, drop},
	{"checkpoints", byTurn, drop},
	{"workspace_writers", byThread, "thread_id = '', run_id = ''"},
	{"workspace_files", byWorkspace, drop},
	{"workspace_chunks", byWorkspace, drop},
	{"workspace_marks", byWorkspace, drop},
	{"workspaces", theirWorkspaces, drop},
	{"handoffs", byTurn, drop},
	{"callback_counts", byTurn, drop},
	{"background_jobs", byPerson, drop},
	{"given_file_parts", byGivenFile, drop},
	{"given_file_previews", byGivenFile, drop},
	{"given_files", byPerson, drop},
	{"item_images", byItem, drop},
	{"item_texts", byItem, drop},
	{"items", byPerson, drop},
	{"messages", byThread, drop},
	{"agent_states", byThread, drop},
	{"thread_marks", byThread, drop},
	{"mcp_result_parts", byThread, drop},
	{"approvals", byPerson, drop},
	{"runs", byPerson, drop},
	{"threads", byPerson, drop},
	{"channels", byOwner, "handle = NULL, owner_id = coalesce(" + nextMember + ", owner_id), " +
		"(name, title, deleted_at) = (SELECT CASE WHEN heir IS NULL THEN '' ELSE name END, " +
		"CASE WHEN heir IS NULL THEN '' ELSE title END, " +
		"CASE WHEN heir IS NULL THEN now() END FROM " + nextMember + " AS next (heir))"},
	{"channel_members", byPerson, drop},
	{"memories", byPerson, drop},
	{"skills", "coalesce(inherited_from, owner_id) = $1", drop},
	{"hidden_bots", byPerson, drop},
	{"awaited_consents", byPerson, drop},
	{"wheels", "$1 IN (owner_id, holder_id)", drop},
	{"pauses", byPerson, drop},
	{"inbox_webhooks", byPerson, drop},
	{"notifications", byPerson, drop},
	{"notification_choices", byPerson, drop},
	{"push_devices", byPerson, drop},
	{"idempotency_keys", byPerson, drop},
	{"logins", byPerson, drop},
	{"api_keys", byPerson, drop},
	{"accounts", byPerson, drop},
	{"credential_secrets", "credential_id IN " + theirSecrets, drop},
	{"credentials", "id IN " + theirSecrets, drop},
	{"callback_tokens", byPrivateCoworker, drop},
	{
		"bots", "id IN " + privateCoworkers,
		"name = 'Erased coworker', title = '', role_description = '', avatar_seed = '', system_prompt = '', " +
			"endpoint = '', endpoint_host = '', auth_header = '', deleted_at = coalesce(deleted_at, now())",
	},
	{"sessions", byPerson, drop},
	{"identities", byPerson, drop},
	{"scim_users", byPerson, drop},
	{"knowledge_sources", "account = $1 OR " + theirEmail + " IN (SELECT lower(r) FROM unnest(readers) r)",
		"account = CASE account WHEN $1 THEN '' ELSE account END, " +
			"readers = ARRAY(SELECT r FROM unnest(readers) r WHERE lower(r) <> " + theirEmail + ")"},
	{"usage_turns", byPerson, "person_id = ''"},
	{
		"people", "id = $1",
		"email = id || '@erased.invalid', name = 'Erased person', role = 'user', groups = '{}', theme = '', " +
			"time_zone = '', instructions = '', signed_in_at = NULL",
	},

	{"agent_hosts", "approved_by = $1", stays},
	{"allowed_hosts", "allowed_by = $1", stays},
	{"exempt_hosts", "exempted_by = $1", stays},
	{"mcp_servers", "listed_by = $1", stays},
	{"policy_versions", "author = $1", stays},
	{"audit_events", "$1 IN (actor_id, target_id)", stays},
	{"audit_contents", byEvent, stays},
	{"audit_pictures", byEvent, stays},
	{"audit_texts", byEvent, stays},
	{"audit_counts", "facet = 'actor' AND name = $1", stays},
}

// eraseQuotes take a person's words out of rows that are other people's, and so are not exported: a channel's
// title, which is the start of its first message, and what colleagues' coworkers were told of the channel.
var eraseQuotes = []string{
	`UPDATE channels SET title = '' WHERE id IN (SELECT channel_id FROM threads WHERE person_id = $1)
	AND (SELECT person_id FROM items WHERE channel_id = channels.id ORDER BY position LIMIT 1) = $1`,

	`UPDATE messages SET message = json_build_object(
		'id', substring(message::text FROM '"id":"(heard:[^"]*)"'), 'role', 'user',
		'content', '(Earlier messages of this channel were erased.)')
	WHERE message::text LIKE '%"id":"heard:%' AND thread_id IN (
		SELECT others.id FROM threads others JOIN threads theirs USING (channel_id) WHERE theirs.person_id = $1)`,
}

// keepSharedSkills keep what others still use: a skill that a public coworker has becomes the deployment's.
var keepSharedSkills = []string{
	`UPDATE skills SET inherited_from = NULL, owner_id = NULL WHERE inherited_from = $1
	AND slug IN (SELECT slug FROM bot_skills JOIN bots ON id = bot_id WHERE public AND deleted_at IS NULL)`,
}

// sweepShared deletes from shared computers the old contents that only the person's checkpoints needed.
const sweepShared = `SELECT workspace_sweep(id) FROM workspaces
	WHERE owner_id = '' AND bot_id IN (SELECT bot_id FROM threads WHERE person_id = $1)`

// emptiedChannels erases what former members left in the channels that ended with their owner.
const emptiedChannels = "SELECT channel_erase(id) FROM channels WHERE owner_id = $1"

// binaries find the name and the bytes of each picture and given file of a person's.
var binaries = []string{
	`SELECT 'given/' || id || '/' || translate(name, '\', '_'),
		coalesce((SELECT string_agg(data, '' ORDER BY start) FROM given_file_parts WHERE file_id = id), '')
		FROM given_files WHERE ` + byPerson,
	"SELECT 'pictures/trail/' || event_id || '.jpeg', jpeg FROM audit_pictures WHERE " + byEvent,
	`SELECT 'pictures/conversations/' ||
		regexp_replace(item_id || '.' || split_part(media_type, '/', 2), '[^\w.-]', '_', 'g'),
		data FROM item_images WHERE ` + byItem,
}
