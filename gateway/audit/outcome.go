package audit

// Outcomes maps each value of Filter.Outcome to its event types.
var Outcomes = map[string][]Type{
	"permitted": {ActionAllowed, HandoffOffered, ConnectorCallAllowed},
	"refused": {
		ActionRefused, HandoffRefused, ConnectorCallRejected,
		ConnectorCallbackRefused, ComponentRefused, ComponentFunctionRefused, ApprovalDeclined,
	},
	"asked":  {ActionAsked, ConnectorCallAsked},
	"failed": {ActionFailed, ConnectorCallFailed, AgentStreamStalled, HandoffFailed},
}

// outcomeOfType is the inverse of Outcomes, and also knows the successes.
var outcomeOfType = func() map[Type]string {
	inverse := map[Type]string{ActionDone: "done", ConnectorCallSucceeded: "done"}
	for outcome, types := range Outcomes {
		for _, eventType := range types {
			inverse[eventType] = outcome
		}
	}
	return inverse
}()

// Folds reports whether rows of this type are listed within their decision, unless a Filter unfolds them.
func Folds(eventType Type) bool {
	return outcomeOfType[eventType] == "done" || eventType == PictureTaken
}

// Outcome says what became of an action: "done", "failed", "refused", "would refuse" (in dry-run), "asked",
// "permitted" (a load or connection, which has no outcome row) or "outcome unknown". For other rows it is empty.
func (e Event) Outcome() string {
	own := outcomeOfType[e.EventType]
	ending := e.ending()
	switch {
	case own == "refused" && e.common.Decision.CarriedOut:
		return "would refuse"
	case own == "permitted" && ending != nil:
		return outcomeOfType[ending.EventType]
	case own == "permitted" && e.common.Cause == "call":
		return "outcome unknown"
	}
	return own
}

// IsEnding reports whether the row is the success or failure of an earlier decision.
func (e Event) IsEnding() bool {
	own := outcomeOfType[e.EventType]
	return e.DecisionID != 0 && (own == "done" || own == "failed")
}

func (e Event) ending() *Event {
	for i := range e.Follows {
		if e.Follows[i].IsEnding() {
			return &e.Follows[i]
		}
	}
	return nil
}
