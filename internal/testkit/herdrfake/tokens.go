package herdrfake

import "maps"

// Tokens gives a pane's sidebar tokens.
func (s *Server) Tokens(id string) map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	pane, _ := s.pane(id)
	return maps.Clone(pane.tokens)
}

// report sets tokens, and clears those that are null. They move with their pane.
func (s *Server) report(request Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pane, err := s.pane(request.Params["pane_id"])
	if err != nil {
		return nil, err
	}
	tokens, _ := request.Params["tokens"].(object)
	maps.Copy(pane.tokens, tokens)
	maps.DeleteFunc(pane.tokens, func(_ string, value any) bool { return value == nil })
	return object{"type": "ok"}, nil
}
