// Package admin draws the pages of
// administration: the rules, the audit log, connectors, sources, people and the rest of /admin.
package admin
