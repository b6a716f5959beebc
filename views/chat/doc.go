// Package chat draws the pages of
// conversations: the home page, channels, the inbox, and the screen and files beside them.
package chat
