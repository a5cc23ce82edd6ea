package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/replication"
	"panetalk/hub/store/disk"
	"panetalk/internal/link/store"
	"panetalk/internal/link/transport"
	"panetalk/internal/link/wire"
	"panetalk/internal/textutil"
)

// An Invite lets one machine join.
type Invite struct {
	Code      string    `json:"code"`
	Expires   time.Time `json:"expires"`
	Addresses []string  `json:"addresses"`
	Loopback  bool      `json:"loopback"` // another machine needs a tunnel to reach them
}

// Invite makes a code that lasts for a time. It leads to the given addresses, or else to where the server listens.
func (m *Machine) Invite(lasts time.Duration, addresses []string) (Invite, error) {
	config, err := m.loadAdminSettings("invite")
	if err != nil {
		return Invite{}, err
	}
	if _, running := m.folder.Running(); !running {
		return Invite{}, errs.NotRunning.New("the link is not running, so nobody could join: start it with panetalk link start")
	}
	invitation := wire.Invitation{Server: config.Server, AdminKey: config.AdminKey}
	if invitation.Addresses, err = otherAddresses(addresses, reachableAt(config)); err != nil {
		return Invite{}, err
	}
	seed, err := wire.NewSeed()
	if err != nil {
		return Invite{}, err
	}
	key, err := wire.KeyOf(seed)
	if err != nil {
		return Invite{}, err
	}
	invitation.Seed = string(seed)
	invite := Invite{invitation.Code(), time.Now().Add(lasts).UTC(), invitation.Addresses, !slices.ContainsFunc(invitation.Addresses, notLoopback)}
	return invite, m.folder.UpdateMembership(func(membership *store.Membership) error {
		membership.Invited[key.Public.ID()] = store.Invited{Key: key.Public, Expires: invite.Expires}
		return nil
	})
}

// otherAddresses parses addresses that were given instead of the usual ones. The port defaults to the usual one.
func otherAddresses(given, usual []string) ([]string, error) {
	if len(given) == 0 {
		return usual, nil
	}
	_, port, _ := net.SplitHostPort(usual[0])
	return hostsAndPorts(given, port)
}

// reachableAt lists where others may find the server. Its key is pinned, so a wrong guess does no harm.
func reachableAt(config store.Config) (addresses []string) {
	const most = 4
	host, port, _ := net.SplitHostPort(config.Listen)
	if !net.ParseIP(host).IsUnspecified() {
		return config.Server.Addresses
	}
	own, _ := net.InterfaceAddrs() // on error, the host name has to do
	for _, address := range own {
		if ip, ok := address.(*net.IPNet); ok && ip.IP.IsGlobalUnicast() && len(addresses) < most {
			addresses = append(addresses, net.JoinHostPort(ip.IP.String(), port))
		}
	}
	if name, err := os.Hostname(); err == nil {
		addresses = append(addresses, net.JoinHostPort(name, port))
	}
	return append(addresses, net.JoinHostPort(loopback, port))
}

// JoinOptions says how to join. Only Code is needed.
type JoinOptions struct {
	Code    string
	Name    string
	Via     []string // where the server is from here, if not where the code says
	Creds   string
	Service bool
}

// Join links this machine by an invitation, and returns once its link is up.
// On a member it only takes the code's addresses, and starts the link.
func (m *Machine) Join(how JoinOptions) error {
	invitation, err := wire.ParseCode(how.Code)
	guest, badSeed := wire.KeyOf([]byte(invitation.Seed))
	if err := cmp.Or(err, badSeed); err != nil {
		return errs.BadCode.New("%v", err)
	}
	config := store.Config{AdminKey: invitation.AdminKey, Server: invitation.Server}
	if config.Server.Addresses, err = otherAddresses(how.Via, invitation.Addresses); err != nil {
		return err
	}
	if config.Name, err = m.name(how.Name); err != nil {
		return err
	}
	if how.Creds != "" {
		if config.Creds, err = credentials(how.Creds); err != nil {
			return err
		}
	}
	return m.folder.WithCommandLock(func() error {
		if err := m.join(config, guest); err != nil {
			return err
		}
		return m.start(how.Service)
	})
}

func (m *Machine) join(config store.Config, guest wire.Key) error {
	before, err := m.folder.Config()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key, unread := m.folder.EnsureKey()
	switch member := err == nil; {
	case unread != nil:
		return unread
	case key.Public == config.AdminKey:
		return errs.OwnCode.New("this machine made that invitation: run panetalk link join on the other one")
	case member && before.AdminKey != config.AdminKey:
		return errs.AlreadyLinked.New("%s is linked through %s already: first run panetalk link leave", before.Name, m.adminName(before))
	case member && m.isStillMember(config, key):
		config.Name, config.Creds = before.Name, cmp.Or(config.Creds, before.Creds)
		return cmp.Or(m.stopProcess(), m.folder.SetConfig(config))
	}
	members, err := m.askToJoin(config, guest, key)
	if errs.Named(errs.Refused, wire.CodeRevoked).Matches(err) {
		if err = m.removeLinkState(); err == nil { // a revoked key never comes back: this is a new machine
			return m.join(config, guest)
		}
	}
	if err != nil {
		return err
	}
	return cmp.Or(m.stopProcess(), m.saveLinked(config, members))
}

// isStillMember asks the embedded server. With an outside cluster it goes by the stored list.
func (m *Machine) isStillMember(config store.Config, key wire.Key) bool {
	if !config.Server.Embedded() {
		membership, _ := m.folder.Membership()
		self, known := membership.ByID(key.Public.ID())
		return known && !self.Revoked && !m.folder.Report().Refused
	}
	conn, err := transport.Connect(config, key)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func (m *Machine) askToJoin(config store.Config, guest, key wire.Key) (wire.Members, error) {
	proof, err := key.Sign([]byte(config.Network().Ask(guest.Public.ID())))
	if err != nil {
		return wire.Members{}, err
	}
	return m.requestFromAdmin(config, guest, key, wire.Request{Name: config.Name, Key: key.Public, Proof: proof})
}

// requestFromAdmin sends a signed request to the admin machine. An outside cluster knows nothing of invitations, so there
// the machine logs in as itself.
func (m *Machine) requestFromAdmin(config store.Config, signer, own wire.Key, request wire.Request) (wire.Members, error) {
	login := own
	if config.Server.Embedded() {
		login = signer
	}
	var answer wire.Answer
	err := m.withConnection(config, login, own, func(ctx context.Context, conn *nats.Conn) error {
		reply, err := conn.RequestMsgWithContext(ctx, signer.Seal(wire.Current, config.Network().Ask(signer.Public.ID()), disk.JSON(request)))
		if errors.Is(err, nats.ErrNoResponders) {
			return errs.Unreachable.New("the link of the machine that serves is not running: start it there with panetalk link start")
		} else if err != nil {
			return err
		}
		payload, _, err := config.AdminKey.Open(reply.Subject, reply.Header, reply.Data)
		if err := cmp.Or(err, json.Unmarshal(payload, &answer)); err != nil {
			return errs.BadAnswer.New("the answer failed verification: %v", err)
		}
		return nil
	})
	switch {
	case err != nil, answer.Code == "":
		return answer.Members, err
	case answer.Code == wire.CodeFailed, answer.Code == wire.CodeVersion:
		return answer.Members, errs.Named(errs.Broken, answer.Code).New("%s", textutil.Escape(answer.Message))
	}
	return answer.Members, errs.Named(errs.Refused, answer.Code).New("%s", textutil.Escape(answer.Message))
}

// Revoke cuts a machine off, and returns once a running link has done so.
func (m *Machine) Revoke(name string) error {
	config, err := m.loadAdminSettings("revoke")
	if err != nil {
		return err
	}
	var members wire.Members
	err = m.folder.UpdateMembership(func(membership *store.Membership) error {
		machine, found := membership.ByName(name)
		if machine.Key == config.AdminKey {
			return errs.Usage.New("%s is this machine, which serves: to unlink them all, run panetalk link leave", machine.Name)
		} else if !found {
			var names []string
			for _, other := range membership.Others(config.AdminKey) {
				names = append(names, other.Name)
			}
			return errs.NoMatch.New("no linked machine is named %.80q; use one of: %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		membership.Revoke(machine.Key)
		members = membership.Members
		return nil
	})
	if err != nil {
		return err
	}
	if !config.Server.Embedded() {
		m.warn("the other machines will drop what it sends; remove its user from the cluster as well")
	}
	if !m.signal(syscall.SIGUSR1) {
		m.warn("the link is not running: the other machines will learn of this when it starts")
		return replication.NewLink(m.hub.Store()).SetPeers(transport.Peers(members, config.AdminKey))
	}
	if !clock.Await(startTimeout, func() bool { return m.folder.Report().Serial >= members.Serial }) {
		return errs.NoResponse.New("%s is revoked on disk, but the running link has not said so: restart it with panetalk link stop, then start", name)
	}
	return nil
}

// Leave unlinks this machine for good. Its local mail and rules are kept.
func (m *Machine) Leave() error {
	return m.folder.WithCommandLock(func() error {
		if err := m.stopProcess(); err != nil {
			return err
		}
		if config, key, err := m.loadSettings(); err == nil && key.Public != config.AdminKey && !m.folder.Report().Refused {
			if _, err := m.requestFromAdmin(config, key, key, wire.Request{Leave: true}); err != nil {
				m.warn(m.adminName(config) + " could not be told, so unless that is done already, run there: panetalk link revoke " + config.Name)
			}
		}
		return cmp.Or(m.service.Remove(), m.removeLinkState())
	})
}

// removeLinkState removes the link's files, including its key, and the hub's records of other machines.
func (m *Machine) removeLinkState() error {
	if err := m.stopProcess(); err != nil {
		return err
	}
	if err := replication.NewLink(m.hub.Store()).SetPeers(nil); err != nil {
		return err
	}
	return m.folder.Clear()
}
