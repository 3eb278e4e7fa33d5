import type { JsonObject } from '../../protocol/agent.js';
import type { UsageSpan } from '../../protocol/manifest.js';
import type { Answer, Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';
import type { RemoteError } from '../../transport/rpc.js';
import type { BridgeEvent, Command, PastTurn, TurnEnd } from '../bridge.js';
import type { AcpAbilities } from './handshake.js';

/** How a prompt ended: the agent's reply, or its error. */
export type PromptReply = { result: JsonObject; error?: undefined } | { result?: undefined; error: RemoteError };

export interface OpenSession {
  id: string;
  /** The reply to `session/new`, `session/load`, `session/resume` or `session/fork`. */
  opened: JsonObject;
  /** It may have earlier turns. */
  resumed: boolean;
  /** It is a new branch of `context.forkOf`. */
  forked?: boolean;
  /** It took the primer as its system prompt. */
  instructed: boolean;
  /** It was opened by `session/load`, which replays the earlier turns. */
  loaded: boolean;
  abilities: AcpAbilities;
  /** Whether a later process could go on with it. */
  canReopen: boolean;
  /** Calls a method of the agent, with `sessionId` added to the parameters. */
  request(method: string, params: JsonObject): Promise<unknown>;
}

export interface AcpSession extends OpenSession {
  /** The agent has begun a turn that no prompt asked for. Its updates count from here on. Ignored during a turn. */
  beginTurn(): void;
  /** Ends that turn. Ignored during one that a prompt began. */
  endTurn(end: TurnEnd): void;
}

export interface PermissionOption {
  optionId: string;
  kind: string;
  name: string;
}

export interface Grant {
  option: PermissionOption;
  covers: string;
}

/** What the agent asks, and how a person's answer goes back. */
export interface OpenRequest {
  asked: Asked;
  /** The response to the agent's request. Throws, at once, if the answer cannot be given. */
  reply(answer: Answer): JsonObject | Promise<JsonObject>;
}

export interface RequestSource {
  method: 'session/request_permission' | 'elicitation/create';
  params: unknown;
  /** The call that it is about. A form may name none. */
  call?: ToolCall;
}

/** Where one ACP agent departs from the plain protocol. All but the command is optional. */
export interface AcpProfile {
  command: Command;
  /** `_meta` of our capabilities in `initialize`. */
  clientMeta?: JsonObject;
  /** `_meta` of the request that opens the session. */
  sessionMeta?: JsonObject;
  /** For an agent that has no other way to learn who it is. */
  primer?: string;
  /** The most characters in one prompt, the primer included. */
  largestPrompt?: number;
  /**
   * Set when no code of the vendor's follows the agent. The bridge then asks for notices, compactions, boolean options
   * and terminal logins, records what comes between prompts, and gives the agent's instructions for a login in a turn.
   */
  extras?: boolean;
  /** What the tokens in a prompt's reply count, if that is known. */
  usageSpan?: UsageSpan;
  /** The words that run it in a terminal, to which a way to log in adds its own. */
  invocation?: string[];
  /** Configuration options to set, by id or category. */
  options?: Record<string, string | boolean>;
  /** Set when the agent gets the `nexus` MCP server some other way. */
  bringsMcp?: boolean;
  /** Set when its `session/resume` cannot be trusted. */
  alwaysLoad?: boolean;
  /** For an agent that answers a load of an unknown session without an error. */
  isLoaded?: (reply: JsonObject) => boolean;
  /** The earlier turns of a session, for an agent that knows more of them than `session/load` replays. */
  past?: (session: AcpSession, replayed: () => PastTurn[]) => Promise<PastTurn[]>;
  /** Takes the model from the session's options. A vendor's bridge knows better, since these may say "default". */
  namesModel?: boolean;
  /** JSON-RPC error codes, or texts in `data.code`, that mean a provider's limit. */
  limitCodes?: (number | string)[];
  /** Runs before the first prompt, to set a model or a mode. A rejection fails the launch. */
  configure?(session: AcpSession): Promise<void>;
  /** Sees each `session/update` of a turn first. Events that it returns replace the usual translation. */
  translate?(update: JsonObject): BridgeEvent[] | undefined;
  /** Sees each `session/update` between turns, once the session is open. It may begin a turn with that update. */
  onIdleUpdate?(update: JsonObject, session: AcpSession): void;
  /** Handlers of the agent's own notifications, by method. They run once the session is open. */
  notifications?: Record<string, (params: unknown, session: AcpSession) => void>;
  /** Whether a call that the agent asks about is allowed without a person. */
  allows?: (call: ToolCall) => boolean;
  /** Set when a call of a tool of the `nexus` MCP server is allowed without a person. */
  allowsOurTools?: boolean;
  /**
   * The option that allows such calls for this conversation and stores nothing, with what it covers in words.
   * By default, one whose name says that it is for the session.
   */
  grant?: (options: PermissionOption[], call: ToolCall) => Grant | undefined;
  /** Tells the agent that it may ask with forms, which become questions. */
  forms?: boolean;
  /** Corrects a request before a person sees it, or gives its answer another route. */
  review?: (plain: OpenRequest, source: RequestSource) => OpenRequest | Promise<OpenRequest>;
  /** Runs when `session/cancel` has been sent. */
  onCancel?(): void;
  /** Corrects a tool call. `raw` is the agent's `tool_call` with its updates merged in. */
  describeTool?: (call: ToolCall, raw: JsonObject) => ToolCall;
  /** What the idle agent would lose by sleeping, as in `Bridge`. */
  staysAwakeFor?(session: AcpSession): string | undefined | Promise<string | undefined>;
  /** Corrects the end of a turn: limits, failures that look like success, tokens. Its cost has been told already. */
  judge?(end: TurnEnd, reply: PromptReply): TurnEnd | Promise<TurnEnd>;
}
