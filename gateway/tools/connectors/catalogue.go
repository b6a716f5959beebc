package connectors

import (
	"slices"
	"strings"

	"openbot/gateway/people/accounts"
)

// The ways in which OpenBot authenticates to a server.
const (
	AuthNone   = "none"
	AuthBearer = "deployment-bearer"
	AuthOAuth  = "user-oauth"
)

// Entry is a server that OpenBot knows.
type Entry struct {
	Key, Title, About string
	// URL is its usual address. An administrator may give another under Domain, if there is one.
	URL, Domain string
	// Auths are the kinds of authentication that it accepts, the recommended one first.
	Auths []string
	// NeedsClient is set if an administrator must make the OAuth client at the vendor.
	NeedsClient bool
	// Setup says what to do at the vendor first.
	Setup string

	// oauth holds what cannot be discovered.
	oauth accounts.Provider
	// reads names the tools that change nothing, so that one which the vendor adds later is a write.
	reads string
}

var oauthOrBearer = []string{AuthOAuth, AuthBearer}

// Catalogue lists the servers that OpenBot knows.
var Catalogue = []Entry{{
	Key: "atlassian", Title: "Atlassian", About: "Jira issues and Confluence pages.",
	URL: "https://mcp.atlassian.com/v2/mcp", Domain: "mcp.atlassian.com", Auths: oauthOrBearer,
	Setup: "Your organisation may need to allow this server's domain in its Rovo MCP settings. " +
		"An API token must be enabled there too. Add ?tools=all to the address to grant each operation by its name.",
	oauth: accounts.Provider{Issuer: "https://auth.atlassian.com"},
	reads: `atlassianUserInfo getAccessibleAtlassianResources searchAtlassian fetchAtlassian
		getJiraIssue getJiraIssueRemoteIssueLinks getJiraIssueTypeMetaWithFields getJiraProjectIssueTypesMetadata
		getIssueLinkTypes getTransitionsForJiraIssue getVisibleJiraProjects lookupJiraAccountId searchJiraIssuesUsingJql
		getConfluencePage getConfluencePageDescendants getConfluencePageFooterComments getConfluencePageInlineComments
		getConfluenceCommentChildren getConfluenceSpaces getPagesInConfluenceSpace searchConfluenceUsingCql
		discover executeRead getConfluenceContent searchConfluence`,
}, {
	Key: "box", Title: "Box", About: "Files and folders.",
	URL: "https://mcp.box.com", Auths: oauthOrBearer, NeedsClient: true,
	Setup: "In Box's Admin Console, add integration credentials to the Box MCP Server integration.",
	reads: `who_am_i search_files_keyword search_files_metadata search_folders_by_name list_folder_content_by_folder_id
		get_file_details get_folder_details get_file_content get_file_preview list_file_comments`,
}, {
	Key: driveKey, Title: "Google Drive", About: "Search and read files, as each person.",
	URL: "https://www.googleapis.com/drive/v3", Auths: []string{AuthOAuth},
	NeedsClient: true, oauth: accounts.GoogleDrive,
	Setup: "In the Google Cloud console, enable the Drive API and make an OAuth client of the type “Web application”.",
	reads: "search_files list_recent_files get_file_metadata read_file_content",
}, {
	Key: "notion", Title: "Notion", About: "Pages, databases and comments.",
	URL: "https://mcp.notion.com/mcp", Auths: []string{AuthOAuth},
	reads: "notion-search notion-fetch notion-query-data-sources " +
		"notion-get-comments notion-get-teams notion-get-users notion-get-user",
}, {
	Key: "salesforce", Title: "Salesforce", About: "Records and queries.",
	URL:    "https://api.salesforce.com/platform/mcp/v1/platform/sobject-all",
	Domain: "api.salesforce.com", Auths: oauthOrBearer, NeedsClient: true,
	Setup: "In Setup, activate the hosted MCP server and make an " +
		"External Client App with the scopes mcp_api and refresh_token.",
	oauth: accounts.Provider{Scopes: []string{"mcp_api", "refresh_token"}},
	reads: "soqlQuery find getObjectSchema getRelatedRecords getUserInfo listRecentSobjectRecords",
}, {
	Key: "servicenow", Title: "ServiceNow", About: "The tools that your instance publishes.",
	URL:    "https://<instance>.service-now.com/sncapps/mcp-server/mcp/sn_mcp_server_default",
	Domain: "service-now.com", Auths: oauthOrBearer, NeedsClient: true,
	Setup: "Copy the address from your instance's MCP server record, and make an OAuth client there.",
	oauth: accounts.Provider{AuthURL: "/oauth_auth.do", TokenURL: "/oauth_token.do"},
}, {
	Key: "slack", Title: "Slack", About: "Search, read and send messages.",
	URL: "https://mcp.slack.com/mcp", Auths: oauthOrBearer, NeedsClient: true,
	Setup: "Make a Slack app with MCP enabled. Slack wants an https redirect address.",
	oauth: accounts.Provider{Issuer: "https://slack.com"},
	reads: `slack_search_public slack_search_public_and_private slack_search_channels
		slack_read_channel slack_read_thread slack_read_user_profile`,
}, {
	Key: "parallel", Title: "Web research", About: "Search the web and fetch pages through Parallel, with no account.",
	URL: parallelURL, Auths: []string{AuthNone}, reads: parallelReads,
}, {
	Key: "parallel-authenticated", Title: "Web research with a key",
	About: "The same, under the limits of your Parallel account.",
	URL:   parallelURL, Auths: []string{AuthBearer}, reads: parallelReads,
}}

const (
	parallelURL   = "https://search.parallel.ai/mcp"
	parallelReads = "web_search web_fetch"
)

// EntryFor returns the catalogue's entry with the key. For any other key it returns what a custom server may do.
func EntryFor(key string) Entry {
	if at := slices.IndexFunc(Catalogue, func(e Entry) bool { return e.Key == key }); at >= 0 {
		return Catalogue[at]
	}
	return Entry{Auths: []string{AuthNone, AuthBearer, AuthOAuth}}
}

// Custom reports whether the entry stands for a server outside the catalogue.
func (e Entry) Custom() bool { return e.Key == "" }

func (e Entry) isRead(tool string) bool { return slices.Contains(strings.Fields(e.reads), tool) }
