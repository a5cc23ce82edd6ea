package labels

import "strings"

// shortestID keeps short words and numbers from being mistaken for the id at the end of an address.
const shortestID = 8

// HasAddress reports whether typed is the agent's address, or the whole id at its end.
func (x *Index) HasAddress(agent int, typed string) bool {
	address := x.Value(agent, Address)
	id := address[strings.LastIndexByte(address, '/')+1:]
	return strings.EqualFold(address, typed) || looksLikeID(typed) && strings.EqualFold(id, typed)
}

// IsID reports whether typed is the id at the end of somebody's address.
func (x *Index) IsID(typed string) bool {
	if !looksLikeID(typed) {
		return false
	}
	for agent := range x.Agents {
		if x.HasAddress(agent, typed) {
			return true
		}
	}
	return false
}

func looksLikeID(typed string) bool {
	return len(typed) >= shortestID && strings.Trim(typed, "0123456789abcdef-") == ""
}
