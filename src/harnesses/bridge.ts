import type { Readable, Writable } from 'node:stream';
import type { JsonObject, ProviderLimit } from '../protocol/agent.js';
import type { LaunchChoices } from '../protocol/launch-options.js';
import type { Answer, Asked } from '../protocol/request.js';
import type { Item, PlanEntry, Prose, ToolCall, TurnOutcome, Usage } from '../protocol/row.js';
import type { Environment } from '../system/programs.js';

/** Speaks to one running harness for its host. What the harness does comes back as events. */
export interface Bridge {
  /**
   * Hands over one prompt; there is at most one unconfirmed at a time. Follow it with `confirmed` or `returned`.
   * A rejection says that the harness refused it, and fails the mail with that message.
   */
  deliver(prompt: Prompt): Promise<void>;
  /**
   * Asks the running turn to end. Follow it with `turn_end`.
   * Unless it is only to let mail in, it also stops what else the agent has going, such as subagents.
   */
  interrupt(forMail?: boolean): Promise<void>;
  /** Answers one request, with no more than it offered. A rejection leaves it open. */
  answer(key: string, answer: Answer): Promise<void>;
  /** Called while a turn or a subagent works, for a harness that would go on after SIGTERM. The host waits a moment. */
  halt?(): void | Promise<void>;
  /**
   * Asked of an idle agent before it is put to sleep: what would be lost, such as "a draft", or undefined if nothing.
   * The host knows of requests, subagents, jobs and viewers by itself. When in doubt, give a reason.
   * "a draft" comes before any other, since it also holds up a `set`.
   * A headed harness gets its screen, and never sleeps without this.
   */
  staysAwakeFor?(screen: Screen | undefined): string | undefined | Promise<string | undefined>;
  /** What it knows of a start that takes too long. */
  explainSilence?(): string;
  /** Lets go of sockets and timers. The host ends the processes. */
  close(): void;
  /** Emits what it has held back. The host calls it before it ends the agent, and hears nothing after that. */
  flush?(): void;
}

/** What an agent's terminal shows. */
export interface Screen {
  /** One for each row. They keep their colours and styles as SGR sequences, and a style may run on from the row above. */
  lines: string[];
  /** From zero. */
  cursor: { column: number; row: number };
}

export interface Prompt {
  text: string;
  /** The messages in the text, as `messageIdsIn` finds them in an echo. */
  ids: string[];
  /** `start` when idle; the others only where `BusyAbilities` allows them. */
  how: 'start' | 'steer' | 'preempt';
}

export interface TurnEnd {
  outcome: TurnOutcome;
  /** Of this turn alone. */
  usage?: Usage;
  error?: string;
  /** Only from a typed signal, with the outcome `failed`. */
  limit?: ProviderLimit;
  /** The provider refused the login; likewise only from a typed signal. It blocks mail, by `login`. */
  login?: boolean;
}

/** A turn that a conversation had before it came to this agent. */
export interface PastTurn {
  /** When it began. The host drops one that began after it opened the conversation. */
  at: string;
  /** An `input` is from `human`. */
  items: Extract<Item, { kind: 'input' | 'text' | 'thinking' | 'plan' | 'tool' }>[];
}

export type BridgeEvent =
  /** It can take mail. With an initial prompt, this comes after that prompt's `turn_start`. */
  | { type: 'ready' }
  /**
   * The native conversation is now this one. Give `past` if it had turns before this run opened it. The host calls that
   * unless the record has them, and holds later events meanwhile. Leave it out for a copy that the TUI itself makes.
   */
  | { type: 'conversation'; id: string | null; past?: () => Promise<PastTurn[]> }
  /** The model that answers, by the harness's own word. It may repeat. */
  | { type: 'model'; name: string }
  /** The conversation to resume is gone, and a fresh one starts. The host knows whether anything was lost. */
  | { type: 'resume_failed' }
  /** Keys to merge into what the bridge gets back as `context.state` at a revival. Never a credential. */
  | { type: 'state'; state: JsonObject }
  /** The harness's real process, where that is not the one that was started. */
  | { type: 'pid'; pid: number }
  /** Ignored during a turn. `input` and `confirmed` imply it. */
  | { type: 'turn_start' }
  /** A prompt of the person's, the initial prompt included. With `own`, one that the agent set up for itself. */
  | { type: 'input'; text: string; own?: boolean }
  /** The harness's own word that these messages are in the running turn. */
  | { type: 'confirmed'; ids: string[] }
  /**
   * These messages, or else all that are unconfirmed, are known to have been dropped unread. They are queued again.
   * One that the running turn has confirmed can be named too.
   */
  | { type: 'returned'; ids?: string[] }
  /** The running turn goes on with the work that a provider's limit cut, so that mail has not failed after all. */
  | { type: 'continued' }
  /** Streamed text that the host gathers into a row, until anything else is recorded or `chunk_end` comes. */
  | { type: 'chunk'; of: Prose; text: string }
  | { type: 'chunk_end' }
  /** Streamed text for live watchers only; a `prose` event brings the whole. */
  | { type: 'delta'; of: Prose; text: string }
  /** A whole text. It takes the place of the chunks of its kind that are still open. */
  | { type: 'prose'; of: Prose; text: string }
  /** May repeat as more of the call becomes known. */
  | { type: 'tool_start'; call: ToolCall }
  | { type: 'tool_end'; call: ToolCall; failed: boolean; output: string }
  | { type: 'plan'; entries: PlanEntry[] }
  | { type: 'command'; name: string }
  /** With `subagents`, a turn that the harness itself keeps open now waits for them: its text so far is no answer. */
  | { type: 'notice'; text: string; subagents?: number }
  /** Something went wrong that the bridge can outlive. It is recorded, logged and shown. `during` starts a sentence. */
  | { type: 'fault'; during: string; error: unknown }
  /** Comes after the turn's last item, and closes its open tools and approvals. Ignored outside a turn. */
  | ({ type: 'turn_end' } & TurnEnd)
  /**
   * How many subagents work in the background. While any do, the host keeps a completed turn open, and the harness's
   * next turns join it. So count one until the turn that answers its report has started.
   */
  | { type: 'subagents'; running: number }
  /**
   * How many commands run in the background whose end will start a turn. They keep no turn open. Count one from before
   * the `turn_end` of the turn that began it, until the turn that answers its report has started or none will.
   */
  | { type: 'jobs'; running: number }
  /** Tokens or cost that no `turn_end` will count. Tell each response's as it ends, so that a budget can cut the turn. */
  | { type: 'usage'; usage: Usage }
  /** A permission, a plan or a question that `answer` can settle. It may repeat as more becomes known. */
  | { type: 'approval'; key: string; asked: Asked }
  | { type: 'approval_closed'; key: string }
  /** Something that only a person at the terminal can answer; null once it is gone. */
  | { type: 'dialog'; detail: string | null }
  /** Mail cannot get in until a person acts. The cause names the next step; null lifts the block of that name. */
  | { type: 'blocked'; by: string; cause: string | null }
  /** The harness is gone. Emit its last events first. */
  | { type: 'exited'; exit: Exit }
  /** The bridge cannot go on. The host ends the agent, and adds the vendor's version and the tested one. */
  | { type: 'broken'; reason: string };

export interface Exit {
  code: number | null;
  signal: string | null;
  /** The last lines that it wrote to its terminal or stderr. */
  output: string;
}

export interface Child {
  pid: number;
  exited: Promise<Exit>;
}

export interface PipedChild extends Child {
  stdin: Writable;
  stdout: Readable;
}

export interface Command {
  program: string;
  args: string[];
  /** Added to the agent's environment. */
  env?: Environment;
  cwd?: string;
}

/** What a host gives its bridge. */
export interface BridgeContext {
  sessionId: string;
  name: string | null;
  cwd: string;
  /** The agent's environment, with NEXUS_HOME, NEXUS_SESSION_ID, NEXUS_TOKEN and NEXUS_RUNTIME. */
  env: Environment;
  /** Full paths of the harness's program and, in a mode that has one, of its adapter. */
  program: string;
  adapter: string | null;
  /** Set if `program` is a profile's wrapper, which no start may go round: the program that it is likely to run. */
  wrapped?: string;
  /** Verbatim at the launch; `revivalArgv` when `revival` is set. */
  argv: string[];
  revival: boolean;
  resumeId: string | null;
  /** Whether anything has been said in that conversation, which would be lost with it. */
  hadTurn: boolean;
  /**
   * Another agent's conversation, to branch with the vendor's own fork unless `resumeId` can be resumed. It stays set
   * until the branch has had a turn. If it cannot be forked, the start fails.
   */
  forkOf: string | null;
  state: JsonObject;
  /** While a `set` is being tried: the directory and the argv that it replaces. */
  formerly?: { cwd: string; argv: string[] };
  /** The options of the launch that have no field of their own here. */
  options: LaunchChoices;
  /** The user's own first turn. Never set at a revival. */
  initialPrompt: string | null;
  /** A few lines for the model on who it is and how to answer. */
  primer: string;
  /**
   * The `nexus` MCP server. Keep `env` out of argv. With NEXUS_RELAY added to `env`, the server also
   * loads that file and calls its `relay()` export, once the harness has read the tools.
   */
  mcp: Required<Omit<Command, 'cwd'>>;
  /** An empty private directory for this run's files. */
  scratch: string;
  /**
   * The path of a file built from `src/harnesses/<id>/runtime/`, such as `<id>/plugin.mjs`. It stays in place
   * through an upgrade. `.ts` is bundled to `.cjs`, `.mts` to `.mjs`, and other files are copied.
   */
  asset(name: string): string;
  /** A short path for a private socket of this run. `purpose` takes up to 12 characters. */
  socketPath(purpose: string): string;
  /** Runs a program on the agent's terminal; again after it has exited, if need be. Headed only. */
  runInTerminal(command: Command): Promise<Child>;
  /** Presses Esc once on the agent's terminal. Headed only. */
  pressEscape(): Promise<void>;
  /** Runs a program in a process group of its own. The host drains its stderr; the bridge must read its stdout. */
  runPiped(command: Command): Promise<PipedChild>;
  emit(event: BridgeEvent): void;
}
