package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/mux"
	"panetalk/mux/muxes"
)

// arrivedMsg says that the person is now looking at the pane they asked for.
type arrivedMsg struct{}

// jump goes to an agent's pane. It looks the pane up again, since the recorded one may now belong to another agent.
func jump(h *hub.Hub, address string) tea.Cmd {
	return func() tea.Msg {
		agents, err := h.Roster(false)
		i := slices.IndexFunc(agents, func(a hub.Agent) bool { return a.Address == address })
		if err != nil || i < 0 {
			return feedbackOf("", errors.Join(err, errors.New("there is no pane to go to: that is no running agent")))
		}
		hint, err := goTo(agents[i], h.Store().Machine())
		if hint == "" && err == nil {
			return arrivedMsg{}
		}
		return feedbackOf(hint, err)
	}
}

func goTo(a hub.Agent, machine string) (hint string, err error) {
	server, known := muxes.All.ServerOf(a.Place)
	focuser, canFocus := server.Driver.(mux.Focuser)
	switch {
	case a.Machine != machine:
		return "", fmt.Errorf("%s is on another machine: %s", nameOf(a), a.Where)
	case a.Pane == "" || !known:
		return "", fmt.Errorf("%s is in no pane: %s", nameOf(a), a.Where)
	case !canFocus:
		return fmt.Sprintf("%s cannot be told to show a pane: go to %s", a.Mux, a.Where), nil
	}
	return focuser.Focus(context.Background(), server.Socket, a.Pane)
}
