// Package settings draws the pages of
// what people set up for themselves: coworkers, skills, routines, playbooks and their own settings.
package settings
