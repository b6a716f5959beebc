package builtin

import (
	"slices"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/google"
)

// skipSignature is the signature that Google accepts on a call that it did not make.
const skipSignature = "skip_thought_signature_validator"

// skipSignatures marks each reply's first unsigned call, such as another model's, so that Google accepts it.
func (p *prompt) skipSignatures() {
	skip := fantasy.ReasoningPart{
		ProviderOptions: fantasy.ProviderOptions{
			google.Name: &google.ReasoningMetadata{Signature: skipSignature},
		},
	}
	for i, m := range p.messages {
		at := slices.IndexFunc(m.Content, func(part fantasy.MessagePart) bool {
			return part.GetType() == fantasy.ContentTypeToolCall
		})
		if at == 0 || at > 0 && m.Content[at-1].Options()[google.Name] == nil {
			p.messages[i].Content = slices.Insert(m.Content, at, fantasy.MessagePart(skip))
		}
	}
}
