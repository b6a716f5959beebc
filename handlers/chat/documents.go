package chat

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/knowledge"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Documents serves documents to those who may open them: the pages that answers cite, and a search.
type Documents struct{ Knowledge *knowledge.Service }

// Routes registers the group.
func (h Documents) Routes(r *handlers.Router) {
	r.SignedIn.GET("/knowledge", h.search)
	r.SignedIn.GET("/knowledge/:document", h.passage)
	r.SignedIn.GET("/knowledge/:document/:anchor", h.passage)
}

func (h Documents) search(c echo.Context) (err error) {
	var found knowledge.SearchResult
	question := strings.TrimSpace(c.QueryParam("q"))
	if question != "" {
		if found, err = h.Knowledge.Search(ctx(c), person(c).ID, question); err != nil {
			return err
		}
	}
	frame := views.Page{Title: "Documents", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.KnowledgeSearch(question, found))
}

func (h Documents) passage(c echo.Context) error {
	const passagesAfter = 7
	excerpt, err := h.Knowledge.Open(ctx(c), person(c).ID, c.Param("document"), c.Param("anchor"), 1, passagesAfter)
	if err != nil {
		return err
	}
	frame := views.Page{Title: excerpt.Passages[0].Document.Path, Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.KnowledgeExcerpt(excerpt, c.Param("anchor")))
}
