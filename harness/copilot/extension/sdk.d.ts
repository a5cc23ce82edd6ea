// The parts of Copilot's SDK that are used here. Copilot provides the SDK at run time, and no installed package has its types.

declare module "@github/copilot-sdk/extension" {
  /** An event with an agentId comes from a subagent. */
  export type SessionEvent = { agentId?: string } & (
    | { type: "user.message"; data: { content: string; transformedContent?: string; source?: string } }
    | { type: "assistant.message"; data: { content: string; chunkIndex?: number } }
    | { type: "tool.execution_start"; data: { toolCallId: string; toolName: string; arguments?: { command?: string } } }
    | { type: "tool.execution_complete"; data: { toolCallId: string; result?: { content: string }; fileEdits?: { path: string }[] } }
    | { type: "elicitation.requested" | "elicitation.completed"; data: { requestId: string; message?: string } }
    | { type: "hook.start"; data: { hookType: string } }
    | { type: "session.error"; data: { message: string } }
    | { type: "session.compaction_complete"; data: { success: boolean } }
    | {
        type:
          | "abort" | "assistant.idle" | "assistant.turn_start" | "pending_messages.modified"
          | "session.compaction_start" | "session.title_changed";
        data: object;
      }
  );

  export interface Session {
    sessionId: string;
    workspacePath: string;
    capabilities: { ui?: { canvases?: boolean } };
    on(handler: (event: SessionEvent) => void): () => void;
    getEvents(): Promise<SessionEvent[]>;
    log(message: string): Promise<void>;
    ui: { select(message: string, options: string[]): Promise<string | null> };
    /** The SDK offers this call only on its client object, which an extension does not get. */
    connection: { sendRequest(method: "session.getForeground", params: object): Promise<{ sessionId?: string }> };
    rpc: {
      send(message: { prompt: string; displayPrompt?: string; source?: string; mode?: "immediate"; billable?: boolean }): Promise<object>;
      commands: { execute(params: { commandName: string; args: string }): Promise<object> };
      interruptMainTurn(params: { flushQueued: true }): Promise<object>;
      queue: { pendingItems(): Promise<{ items: { kind: string }[]; steeringMessages: string[]; withdrawableTurnMessageId?: string }> };
      metadata: { isProcessing(): Promise<{ processing: boolean }> };
      tasks: { list(): Promise<{ tasks: { type: string; status: string; executionMode?: string; pid?: number }[] }> };
      permissions: {
        pendingRequests(): Promise<{ items: { requestId: string; request: { kind: string; toolCallId?: string } }[] }>;
        modifyRules(params: { scope: "session"; add: { kind: string; argument: string | null }[] }): Promise<object>;
      };
      options: { update(params: { shell: { initScripts: { path: string; shell: "bash" }[] } }): Promise<object> };
      workspaces: { getWorkspace(): Promise<{ workspace: { cwd?: string; name?: string; user_named?: boolean } | null }> };
      name: { setAuto(params: { summary: string }): Promise<object> };
      ui: { handlePendingElicitation(params: { requestId: string; result: { action: "cancel" } }): Promise<object> };
      mcp: {
        listConfigured(): Promise<{ servers: { name: string; enabled: boolean; source?: string }[] }>;
        restartServer(params: { serverName: string; config: object }): Promise<unknown>;
      };
    };
  }

  export interface Tool {
    name: string;
    description: string;
    parameters: object;
    defer: "never";
    handler(args: unknown, call: { agentId?: string; signal?: AbortSignal }): Promise<{ textResultForLlm: string; resultType: string }>;
  }

  export function joinSession(config: {
    systemMessage?: { mode: "append"; content: string };
    tools?: Tool[];
    commands?: { name: string; description: string; handler(context: { args: string }): Promise<void> }[];
  }): Promise<Session>;
}
