package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/mux/herdr/herdrplugin"
	"panetalk/mux/tmux/tmuxplugin"
	"panetalk/place"
)

// arrivedMsg says that the person is now looking at the pane they asked for.
type arrivedMsg struct{}

// jump goes to an agent's pane. It asks where that is now, since a recorded pane may be another's.
func jump(h *hub.Hub, address string) tea.Cmd {
	return func() tea.Msg {
		agents, err := h.Roster(false)
		i := slices.IndexFunc(agents, func(a hub.Agent) bool { return a.Address == address })
		if err != nil || i < 0 {
			return remarkOf("", errors.Join(err, errors.New("there is no pane to go to: that is no running agent")))
		}
		rest, err := goTo(agents[i], h.Machine())
		if rest == "" && err == nil {
			return arrivedMsg{}
		}
		return remarkOf(rest, err)
	}
}

func goTo(a hub.Agent, machine string) (rest string, err error) {
	switch {
	case a.Machine != machine:
		return "", fmt.Errorf("%s is on another machine: %s", nameOf(a), a.Where)
	case a.Pane == "" || a.Server == "":
		return "", fmt.Errorf("%s is in no pane: %s", nameOf(a), a.Where)
	case a.Mux == place.Herdr:
		return herdrplugin.Jump(context.Background(), a.Place)
	}
	return tmuxplugin.Jump(context.Background(), a.Place)
}
