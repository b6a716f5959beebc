package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/vault"
)

const (
	maxDimensions = 4000 // what pgvector can index
	batchTimeout  = 2 * time.Minute
	queryTimeout  = 5 * time.Second
	// probe is a text that any working model takes.
	probe = "A first passage."
	// These name the model's key in the vault.
	keyKind, keyProvider, keyID = "connector", "embeddings", "default"
)

// Model is an OpenAI-compatible embeddings endpoint.
type Model struct {
	BaseURL string `json:"baseUrl"`
	Name    string `json:"model"`
	Key     string `json:"key"`
}

// EmbeddingStatus is the state of search by meaning.
type EmbeddingStatus struct {
	// Possible is whether the database has pgvector.
	Possible bool
	// The embedding's Model is empty if none is chosen.
	db.KnowledgeEmbedding
	Embedded, Passages int64
	// Lost is set when the vectors are gone, as after a move to a database without the extension.
	Lost bool
}

// EmbeddingStatus says whether there is a model, and how many passages it has embedded.
func (s *Service) EmbeddingStatus(ctx context.Context) (m EmbeddingStatus, err error) {
	if m.Possible, err = s.hasPgvector(ctx); err != nil {
		return m, err
	}
	if m.KnowledgeEmbedding, err = s.store.EmbeddingGet(ctx); db.Missing(err) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	if m.Embedded, m.Passages, err = s.countVectors(ctx); err != nil {
		m.Lost = true
		m.Problem = sentence(fmt.Errorf("the vectors cannot be read (%w). Choose the model again, or stop using it",
			err))
	}
	return m, ctx.Err()
}

// SetModel tries a model and chooses it, for an administrator.
// With another model than before, every passage is embedded anew.
// An empty key keeps the stored one, as long as the address stays the same.
func (s *Service) SetModel(ctx context.Context, admin string, model Model) error {
	model.BaseURL = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(model.BaseURL), "/"), "/embeddings")
	model.Name = db.Text(strings.TrimSpace(model.Name), 200)
	model.Key = strings.TrimSpace(model.Key)
	if u, ok := web.Parse(model.BaseURL); !ok || u.User != nil || model.Name == "" {
		return fault.New(fault.Invalid, "Give the model's name, and an address such as https://api.openai.com/v1.")
	}
	old, err := s.EmbeddingStatus(ctx)
	if err != nil {
		return err
	} else if !old.Possible {
		return errNoPgvector
	}
	row := db.EmbeddingSetParams{BaseURL: model.BaseURL, Model: model.Name}
	tried := model
	if model.Key == "" && model.BaseURL == old.BaseURL {
		row.Credential = old.Credential
		if tried.Key, err = s.keyOf(ctx, old.Credential); err != nil {
			return err
		}
	}
	vectors, err := s.embed(ctx, tried, batchTimeout, probe)
	if err != nil {
		return err
	}
	row.Dimensions = int32(len(vectors[0]))
	if row.Dimensions > maxDimensions {
		return fault.New(fault.Invalid,
			"The model's vectors have %d dimensions, and pgvector indexes at most %d.", row.Dimensions, maxDimensions)
	}
	if model.Key != "" {
		stored, err := s.config.Vault.Put(ctx, admin, vault.Draft{
			Kind: keyKind, Provider: keyProvider, KeyID: keyID, Values: vault.One(model.Key),
		})
		if err != nil {
			return err
		}
		row.Credential = stored.ID
	}
	says := "Chose the embedding model " + model.Name + " at " + model.BaseURL
	return s.change(ctx, admin, "embeddings", audit.KnowledgeModelChanged, says, func(q *db.Queries) error {
		if old.Lost || old.Model != row.Model || old.Dimensions != row.Dimensions {
			if err := replaceVectors(ctx, q, row.Dimensions); err != nil {
				return err
			}
		}
		return q.EmbeddingSet(ctx, row)
	})
}

// RemoveModel goes back to search by words alone, for an administrator, and deletes the vectors and the key.
func (s *Service) RemoveModel(ctx context.Context, admin string) error {
	const says = "Removed the embedding model"
	err := s.change(ctx, admin, "embeddings", audit.KnowledgeModelChanged, says, func(q *db.Queries) error {
		if err := replaceVectors(ctx, q, 0); err != nil {
			return err
		}
		return q.EmbeddingDelete(ctx)
	})
	if err != nil {
		return err
	}
	return s.config.Vault.RevokeByName(ctx, admin, keyKind, keyProvider, keyID)
}

func (s *Service) keyOf(ctx context.Context, credential string) (string, error) {
	if credential == "" {
		return "", nil
	}
	values, err := s.config.Vault.Reveal(ctx, credential)
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.Conflict, "The embedding model's key has been revoked. Enter a new one.")
	}
	return values["secret"], err
}

func (s *Service) embedWith(
	ctx context.Context, chosen db.KnowledgeEmbedding, timeout time.Duration, texts ...string,
) ([][]float32, error) {
	key, err := s.keyOf(ctx, chosen.Credential)
	if err != nil {
		return nil, err
	}
	vectors, err := s.embed(ctx, Model{chosen.BaseURL, chosen.Model, key}, timeout, texts...)
	if err == nil && len(vectors[0]) != int(chosen.Dimensions) {
		return nil, fault.New(fault.Conflict,
			"The model's vectors no longer have %d dimensions. Choose it again.", chosen.Dimensions)
	}
	return vectors, err
}

// embed returns a vector for each text, all of one length.
func (s *Service) embed(ctx context.Context, model Model, timeout time.Duration, texts ...string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, _ := json.Marshal(map[string]any{"model": model.Name, "input": texts}) // strings always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, model.BaseURL+"/embeddings", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if model.Key != "" {
		request.Header.Set("Authorization", "Bearer "+model.Key)
	}
	response, err := s.config.ModelClient.Do(request)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "The embedding model could not be reached: %v.", web.Cause(err))
	}
	defer response.Body.Close()
	var answer struct {
		Data  []embedded
		Error struct{ Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 32<<20)).Decode(&answer) // what is missing is found below
	if status := response.StatusCode; status != http.StatusOK {
		said := cmp.Or(answer.Error.Message, http.StatusText(status))
		if model.Key != "" {
			said = strings.ReplaceAll(said, model.Key, "…")
		}
		err = fault.New(fault.Unavailable, "The embedding model answered %d: %.300s", status, said)
		if status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge ||
			status == http.StatusUnprocessableEntity {
			err = inputError{err}
		}
		return nil, err
	}
	// Some servers leave out the index, or give each vector the same, and answer in order.
	slices.SortStableFunc(answer.Data, func(a, b embedded) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([][]float32, len(texts))
	for i := 0; i < len(texts) && len(answer.Data) == len(texts); i++ {
		vectors[i] = answer.Data[i].Embedding
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			return nil, fault.New(fault.Unavailable, "That address did not answer with a vector for each text. "+
				"Check that it ends in /v1 and that the model makes embeddings.")
		}
	}
	return vectors, nil
}

type embedded struct {
	Index     int
	Embedding []float32
}

// inputError is a failure that the model blames on the input.
type inputError struct{ error }

func (r inputError) Unwrap() error { return r.error }
