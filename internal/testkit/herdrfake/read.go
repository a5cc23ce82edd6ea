package herdrfake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// Terminal gives the terminal id of the pane that was opened under this id.
func Terminal(pane string) string { return fmt.Sprintf("term_%x", pane) }

func (p Pane) workspace() string { return p.ID[:strings.IndexByte(p.ID, ':')] }

func (p Pane) tab() string { return p.workspace() + ":t" + strconv.Itoa(p.Tab) }

// read answers the methods that only look.
func (s *Server) read(request Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch request.Method {
	case "ping":
		return object{"type": "pong", "version": "0.8.2", "protocol": 20}, nil
	case "notification.show":
		return object{"reason": "shown"}, nil
	case "session.snapshot":
		return object{"type": "session_snapshot", "snapshot": s.snapshot()}, nil
	case "pane.get":
		pane, err := s.pane(request.Params["pane_id"])
		if err != nil {
			return nil, err
		}
		return object{"type": "pane_info", "pane": pane.info()}, nil
	case "pane.process_info":
		pane, err := s.pane(request.Params["pane_id"])
		return object{"type": "pane_process_info", "process_info": object{"pane_id": pane.ID, "shell_pid": pane.PID}}, err
	case "workspace.get":
		for _, workspace := range s.within(request, "workspaces") {
			return object{"type": "workspace_info", "workspace": workspace}, nil
		}
		return nil, Error("workspace_not_found")
	case "tab.list":
		return object{"type": "tab_list", "tabs": s.within(request, "tabs")}, nil
	case "agent.get":
		for _, pane := range s.panes {
			if target := request.Params["target"]; pane.Agent != "" && (target == pane.ID || pane.Name != "" && target == pane.Name) {
				return object{"type": "agent_info", "agent": pane.agentInfo()}, nil
			}
		}
		return nil, Error("agent_not_found")
	default:
		return nil, Error("invalid_request")
	}
}

// pane takes a present id, an old one, or the short forms "w1-2" and "1-2".
// Like herdr, it reads no target as the focused pane, here the first.
func (s *Server) pane(target any) (Pane, error) {
	for _, pane := range s.panes {
		short := strings.Replace(pane.ID, ":p", "-", 1)
		if id, _ := target.(string); target == nil || slices.Contains(append([]string{pane.ID, short, short[1:]}, pane.oldIDs...), id) {
			return pane, nil
		}
	}
	return Pane{}, Error("pane_not_found")
}

func (p Pane) info() object {
	info := object{"pane_id": p.ID, "terminal_id": p.terminal, "workspace_id": p.workspace(), "tab_id": p.tab(), "agent_status": p.Status}
	if p.Agent != "" {
		info["agent"] = p.Agent
	}
	return info
}

func (p Pane) agentInfo() object {
	info := p.info()
	if p.Name != "" {
		info["name"] = p.Name
	}
	return info
}

// within gives a part of the snapshot, for the request's workspace if it names one.
func (s *Server) within(request Request, part string) []object {
	workspace := request.Params["workspace_id"]
	return slices.DeleteFunc(s.snapshot()[part], func(o object) bool { return workspace != nil && o["workspace_id"] != workspace })
}

func (s *Server) snapshot() map[string][]object {
	var workspaces, tabs, panes, agents []object
	tabCount, seen := map[string]int{}, map[string]bool{}
	for _, p := range s.panes {
		workspace := p.workspace()
		if tabCount[workspace] == 0 {
			workspaces = append(workspaces, object{"workspace_id": workspace, "label": cmp.Or(s.labels[workspace], "home")})
		}
		if !seen[p.tab()] {
			seen[p.tab()] = true
			tabCount[workspace]++
			label := cmp.Or(s.labels[p.tab()], strconv.Itoa(tabCount[workspace]))
			tabs = append(tabs, object{"tab_id": p.tab(), "workspace_id": workspace, "number": p.Tab, "label": label})
		}
		panes = append(panes, p.info())
		panes[len(panes)-1]["focused"] = p.ID == s.front()
		if p.Agent != "" {
			agents = append(agents, p.agentInfo())
		}
	}
	return map[string][]object{"workspaces": workspaces, "tabs": tabs, "panes": panes, "agents": agents}
}
