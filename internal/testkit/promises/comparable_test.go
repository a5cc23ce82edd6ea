package promises

import (
	"panetalk/hub"
	"panetalk/place"
	"panetalk/resolve"
)

// Programs compare these types with ==, and use them as the keys of maps. A slice or a map in one of them stops this from compiling.
var _ = []any{
	map[resolve.Agent]bool{}, map[place.Place]bool{},
	map[hub.Message]bool{}, map[hub.Delivery]bool{}, map[hub.Receipt]bool{}, map[hub.Event]bool{},
	map[hub.LogFilter]bool{}, map[hub.Status]bool{}, map[hub.Explanation]bool{},
}
