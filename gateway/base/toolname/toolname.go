// Package toolname names the built-in tools. The names are published, so they never change.
package toolname

import "strings"

// Name is what an agent calls a tool.
type Name string

// The computer's tools.
const (
	Back          Name = "computer_back"
	Click         Name = "computer_click"
	Dialog        Name = "computer_dialog"
	Drag          Name = "computer_drag"
	EditFile      Name = "computer_edit_file"
	FillForm      Name = "computer_fill_form"
	GiveFile      Name = "computer_give_file"
	Hover         Name = "computer_hover"
	Job           Name = "computer_job"
	Key           Name = "computer_key"
	ListFiles     Name = "computer_list_files"
	Navigate      Name = "computer_navigate"
	Read          Name = "computer_read"
	ReadFile      Name = "computer_read_file"
	RequestHelp   Name = "computer_request_help"
	RequestSecret Name = "computer_request_secret"
	RunCommand    Name = "computer_run_command"
	SaveData      Name = "computer_save_data"
	SavePDF       Name = "computer_save_pdf"
	Screenshot    Name = "computer_screenshot"
	Scroll        Name = "computer_scroll"
	Select        Name = "computer_select"
	SignIn        Name = "computer_sign_in"
	Snapshot      Name = "computer_snapshot"
	Steps         Name = "computer_steps"
	Tabs          Name = "computer_tabs"
	Type          Name = "computer_type"
	Upload        Name = "computer_upload"
	Wait          Name = "computer_wait"
	WriteFile     Name = "computer_write_file"
)

// The other tools. Interrupt is how a remote agent's own question is recorded, and cannot be called.
const (
	Interrupt          Name = "agent_interrupt"
	AskPerson          Name = "ask_person"
	CreateRoutine      Name = "create_routine"
	DeleteRoutine      Name = "delete_routine"
	FindTools          Name = "find_tools"
	KnowledgeRead      Name = "knowledge_read"
	KnowledgeSearch    Name = "knowledge_search"
	ListCoworkerSkills Name = "list_bot_skills"
	ListCoworkers      Name = "list_bots"
	ListRoutines       Name = "list_routines"
	ListSkillTools     Name = "list_skill_tools"
	ListSkills         Name = "list_skills"
	MemoryForget       Name = "memory_forget"
	MemoryRecall       Name = "memory_recall"
	MemoryRemember     Name = "memory_remember"
	MessageCoworker    Name = "message_bot"
	ReadCoworker       Name = "read_bot"
	ReadSkill          Name = "read_skill"
	ReadToolResult     Name = "read_tool_result"
	ReportRefusal      Name = "report_refusal"
	RunPlaybook        Name = "run_playbook"
	SaveCoworker       Name = "save_bot"
	SaveSkill          Name = "save_skill"
	ShareFile          Name = "share_file"
	SplitWork          Name = "split_work"
	UpdateNotes        Name = "update_notes"
	UpdateRoutine      Name = "update_routine"
)

// Judged are the names that rules can refer to, in the order in which the rules' editor offers them.
// Steps is judged under the names of its steps, and FindTools does nothing to judge.
var Judged = []Name{
	Navigate, Back, Read, Snapshot, Screenshot, Scroll, Wait, Tabs, Click, Type, Key, Hover, Drag, Select,
	FillForm, Upload, Dialog, SavePDF, SaveData, SignIn, RequestHelp, RequestSecret,
	ListFiles, ReadFile, WriteFile, EditFile, GiveFile, Job, RunCommand,
	AskPerson, ReportRefusal, UpdateNotes, MessageCoworker, SplitWork, RunPlaybook, ReadToolResult, ShareFile,
	KnowledgeSearch, KnowledgeRead, MemoryRemember, MemoryRecall, MemoryForget,
	ListRoutines, CreateRoutine, UpdateRoutine, DeleteRoutine,
	ListSkills, ReadSkill, ListSkillTools, SaveSkill, ListCoworkers, ReadCoworker, ListCoworkerSkills, SaveCoworker,
}

// UsesBrowser reports whether the tool works on the browser's page.
func (n Name) UsesBrowser() bool {
	switch n {
	case ListFiles, ReadFile, WriteFile, EditFile, GiveFile, RunCommand, Job:
		return false
	}
	return strings.HasPrefix(string(n), "computer_")
}
