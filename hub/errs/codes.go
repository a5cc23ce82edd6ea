package errs

// The codes for when nothing matches, or a wait ends with no answer.
var (
	MutualWait    = Code{NotFound, "crossed"}
	Dialog        = Code{NotFound, "dialog"}
	Exited        = Code{NotFound, "exited"}
	NoMatch       = Code{NotFound, "no-match"}
	NoMultiplexer = Code{NotFound, "no-multiplexer"}
	NoRelay       = Code{NotFound, "no-relay"}
	NoSession     = Code{NotFound, "no-session"}
	NoSuchID      = Code{NotFound, "no-such-id"}
	NoSuchSpawn   = Code{NotFound, "no-such-spawn"}
	NoSuchThread  = Code{NotFound, "no-such-thread"}
	NotDelivered  = Code{NotFound, "not-delivered"}
	NotJoined     = Code{NotFound, "not-joined"}
	Offline       = Code{NotFound, "offline"}
	NotRestored   = Code{NotFound, "not-restored"}
	OlderRelease  = Code{NotFound, "older-release"}
	Stalled       = Code{NotFound, "stalled"}
	Timeout       = Code{NotFound, "timeout"}
	Unanswered    = Code{NotFound, "unanswered"}
)

// The codes for bad usage or input.
var (
	AlreadyExists = Code{BadInput, "exists"}
	BadAgentInfo  = Code{BadInput, "bad-card"}
	BadCharter    = Code{BadInput, "bad-charter"}
	BadCode       = Code{BadInput, "bad-code"}
	BadDir        = Code{BadInput, "bad-dir"}
	BadID         = Code{BadInput, "bad-id"}
	BadName       = Code{BadInput, "bad-name"}
	BadOption     = Code{BadInput, "bad-option"}
	BadPacket     = Code{BadInput, "bad-packet"}
	BadPhrase     = Code{BadInput, "bad-phrase"}
	BadPriority   = Code{BadInput, "bad-priority"}
	BadReport     = Code{BadInput, "bad-report"}
	BadTTL        = Code{BadInput, "bad-ttl"}
	BridgeVersion = Code{BadInput, "version"}
	EmptyMessage  = Code{BadInput, "empty"}
	KeyReused     = Code{BadInput, "key-reused"}
	NoProcess     = Code{BadInput, "no-process"}
	NoProgram     = Code{BadInput, "no-program"}
	NoRecipient   = Code{BadInput, "no-recipient"}
	NoWindow      = Code{BadInput, "no-window"}
	NotAnAgent    = Code{BadInput, "not-an-agent"}
	NotAnswerable = Code{BadInput, "not-answerable"}
	NotUTF8       = Code{BadInput, "not-utf8"}
	OwnCode       = Code{BadInput, "own-code"}
	TooLong       = Code{BadInput, "too-long"}
	TooManyAgents = Code{BadInput, "too-many"}
	Unreadable    = Code{BadInput, "unreadable"}
	Unwritable    = Code{BadInput, "unwritable"}
	Usage         = Code{BadInput, "usage"}
)

// The codes for ambiguous input.
var (
	Ambiguous           = Code{Tie, "tie"}
	AmbiguousID         = Code{Tie, "ambiguous-id"}
	Group               = Code{Tie, "group"}
	SeveralMultiplexers = Code{Tie, "several-multiplexers"}
	Unsure              = Code{Tie, "unsure"}
)

// The codes for when a rule, a limit or who is calling forbids it.
var (
	AlreadyLinked     = Code{Refused, "already-linked"}
	ApprovalDenied    = Code{Refused, "approval-denied"}
	ApprovalRequired  = Code{Refused, "approval-required"}
	CannotStop        = Code{Refused, "cannot-stop"}
	ConversationHeld  = Code{Refused, "conversation-held"}
	Denied            = Code{Refused, "denied"}
	DraftOnly         = Code{Refused, "draft"}
	KeepsFailing      = Code{Refused, "keeps-failing"}
	LinkRefused       = Code{Refused, "refused"}
	LogRewritten      = Code{Refused, "log-rewritten"}
	LogUnchanged      = Code{Refused, "log-unchanged"}
	MailboxFull       = Code{Refused, "mailbox-full"}
	NameHeld          = Code{Refused, "name-held"}
	NotAPerson        = Code{Refused, "not-a-person"}
	NotAPlugin        = Code{Refused, "not-a-plugin"}
	NotAProject       = Code{Refused, "not-a-project"}
	NotAScript        = Code{Refused, "not-a-script"}
	NotApproved       = Code{Refused, "not-approved"}
	NotTheServer      = Code{Refused, "not-the-server"}
	NotTheirs         = Code{Refused, "not-theirs"}
	NotYours          = Code{Refused, "not-yours"}
	OtherRecipient    = Code{Refused, "other-recipient"}
	Permissions       = Code{Refused, "permissions"}
	ProcessHeld       = Code{Refused, "process-held"}
	RefusedThere      = Code{Refused, "refused-there"}
	RelayStopped      = Code{Refused, "relay-stopped"}
	Reserved          = Code{Refused, "reserved"}
	SpawnLimit        = Code{Refused, "spawn-limit"}
	StatusUnchanged   = Code{Refused, "status-unchanged"}
	TesterOff         = Code{Refused, "tester-off"}
	TesterThreadHuman = Code{Refused, "tester-thread-human"}
	ThreadNotOwned    = Code{Refused, "thread-not-owned"}
	ThreadStopped     = Code{Refused, "thread-stopped"}
	TooLate           = Code{Refused, "too-late"}
)

// The codes for when the outcome is not known.
var (
	CancelUnconfirmed = Code{Uncertain, "cancel-unconfirmed"}
	MaybeSent         = Code{Uncertain, "unknown"}
)

// The codes for when the hub's folder or the link fails.
var (
	BadAnswer    = Code{Broken, "bad-answer"}
	CannotListen = Code{Broken, "cannot-listen"}
	Damaged      = Code{Broken, "damaged"}
	DiskFull     = Code{Broken, "disk-full"}
	HubFailed    = Code{Broken, "hub-failed"}
	LinkDown     = Code{Broken, "link-down"}
	LinkFailed   = Code{Broken, "link-failed"}
	Locked       = Code{Broken, "busy"}
	NewerFormat  = Code{Broken, "newer-format"}
	NoHome       = Code{Broken, "no-home"}
	NoResponse   = Code{Broken, "no-response"}
	NoService    = Code{Broken, "no-service"}
	NotLinked    = Code{Broken, "not-linked"}
	NotOwner     = Code{Broken, "not-owner"}
	NotRunning   = Code{Broken, "not-running"}
	ReadOnly     = Code{Broken, "read-only"}
	Unreachable  = Code{Broken, "unreachable"}
)
