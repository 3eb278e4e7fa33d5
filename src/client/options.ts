import type { Agent, AgentState, Removed } from '../protocol/agent.js';
import type { ADOPT_OPTIONS, LaunchChoices } from '../protocol/launch-options.js';
import type { Message, MessageState, Timing } from '../protocol/message.js';
import type { Row } from '../protocol/row.js';
import type { Task, TaskState } from '../protocol/task.js';
import type { UsageGroup } from '../protocol/usage-report.js';

export interface NexusOptions {
  /** Default: NEXUS_HOME, else `~/.nexus`. */
  home?: string;
  /** The environment that launched agents get. A NEXUS_TOKEN in it names the sender. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  /** Acts as the person, and may do only what the web page does. */
  as?: 'web';
}

/** Each is the `nexus launch` flag of that name. */
export interface LaunchOptions extends LaunchChoices {
  harness: string;
  /** The harness's own arguments. */
  argv?: string[];
}

/** What is left out is as the parent has it. */
export interface ForkOptions extends Omit<LaunchChoices, 'on' | 'base'> {
  name: string;
  /** The harness's own arguments, in place of the parent's. */
  argv?: string[];
}

export interface AdoptOptions extends Pick<LaunchChoices, (typeof ADOPT_OPTIONS)[number]> {
  name: string;
}

export interface AdoptWatch extends LaunchWatch {
  signal?: AbortSignal;
}

export interface AtTurn {
  /** Refuses unless this is still the agent's `lastTurn.turn`, or 0 and it has ended none. */
  lastTurn?: number;
}

export interface LaunchWatch {
  /** Called with each slow step, the output of the set-up, and anything else worth telling a person. */
  onProgress?: (text: string) => void;
}

/** Each option that is given takes the place of the agent's own from now on. */
export interface ResumeOptions extends LaunchWatch, Pick<LaunchChoices, 'budget' | 'dailyBudget'> {}

/** Each is the `nexus set` flag of that name. What is left out stays as it is. */
export interface ChangeOptions extends Omit<LaunchChoices, 'on' | 'initialPrompt' | 'worktree' | 'base'> {
  /** Takes the place of the harness's arguments. */
  argv?: string[];
  unsetEnv?: string[];
}

export interface ChangeWatch extends LaunchWatch {
  /** Calls it off while it waits for a turn to end. After that, it ends only the wait. */
  signal?: AbortSignal;
}

export interface RestartOptions extends LaunchWatch {
  /** Starts a new conversation. */
  fresh?: boolean;
}

export interface RemoveOptions {
  /** Removes a worktree that has work in it too, once that is saved under a ref. */
  force?: boolean;
  /** Called with the output of the teardown. */
  onProgress?: (text: string) => void;
}

export interface PruneOptions extends RemoveOptions {
  /** Each a worktree's name, path or branch. Default: all that have no agent. */
  names?: string[];
}

export interface ApproveOptions {
  /** Also allows what the request's `always` names, for the rest of this conversation. */
  always?: boolean;
}

export interface DenyOptions {
  /** The model is told this. */
  reason?: string;
}

export interface Group {
  project?: string;
  role?: string;
}

export interface SendOptions {
  timing?: Timing;
  /** The same key from the same sender returns the first message and sends nothing. */
  key?: string;
  /** Holds it until then. The time limit of a wait counts from then too. */
  at?: Date;
}

export interface Patience {
  /** Past this, the call rejects with the code `timeout`. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface AskOptions extends SendOptions, Patience {
  /** Called when the message has been accepted, before its answer is there. */
  onAccepted?: (message: Message) => void;
}

export interface WaitOptions extends Patience {
  /** Default: idle, with nothing left to deliver. */
  until?: AgentState;
  /** Also returns once it cannot go on by itself. The result's `shortfall` says why its work is not complete. */
  strict?: boolean;
}

/** The time limit covers the launch too. */
export interface RunOptions extends LaunchWatch, Patience {
  /** Called with each row of the agent's record, as it streams. */
  onRow?: (row: Row, agent: Agent) => void;
  /**
   * Called when the agent waits for a person; `settled` aborts once that need has gone. Without it, or if it throws,
   * the run fails.
   */
  onNeed?: (agent: Agent, settled: AbortSignal) => void | Promise<void>;
}

/** The receipt, with its `answer`. `agent` is null if it could not be removed. */
export interface RunResult extends Message {
  agent: (Agent & Removed) | null;
}

/** Each is the `nexus task add` flag of that name. */
export interface TaskOptions {
  /** A directory in the repository. Default: this process's. */
  cwd?: string;
  after?: string[];
  harness?: string;
  /** The machine that its author runs on, or `local`. */
  on?: string;
  check?: string;
  noCode?: boolean;
  budget?: string | number;
  key?: string;
}

export interface TaskFilter {
  /** Ended ones too. */
  all?: boolean;
  state?: TaskState;
}

export interface LandOptions {
  /** Lands only if this is still the submission. */
  commit?: string;
  /** Called at each change of one of them. */
  onProgress?: (task: Task) => void;
  /** Ends the wait, and not the landing. */
  signal?: AbortSignal;
}

export interface LogOptions extends StreamOptions {
  /** Only the last turns. */
  turns?: number;
  /** Leaves the last turn unseen. */
  peek?: boolean;
}

export interface MessageFilter {
  /** Messages to or from this agent. */
  agent?: string;
  state?: MessageState;
  /** How many of the newest. As many timed messages that are not due yet follow them. Default: 50. */
  limit?: number;
}

export interface UsageFilter<By extends UsageGroup = UsageGroup> {
  /** Default: agent. Days are those of this process's time zone. */
  by?: By;
  project?: string;
  since?: Date;
}

export interface StreamOptions {
  /** Goes on with what happens next. */
  follow?: boolean;
  /** Ends the stream. */
  signal?: AbortSignal;
}

export interface EventOptions extends Pick<StreamOptions, 'signal'> {
  /** The `cursor` of the last event that you have. The stream goes on from there. */
  after?: string;
}

export interface ConnectOptions extends LaunchWatch {
  /** Copies this package to the machine, and uses that copy. */
  install?: boolean;
  /** Lets ssh ask at this process's terminal, should the login need a person. */
  foreground?: boolean;
}

export interface MachineOptions extends ConnectOptions {
  /** As ssh takes it. Default: the name. */
  destination?: string;
  /** In place of a destination, a prefix that runs a program over there. */
  command?: string[];
  /** What its agents call this machine. Default: the short hostname. */
  as?: string;
}

export interface RegistryOptions {
  /** The URL or the path of a `registry.json`. Default: the ACP registry. */
  registry?: string;
  signal?: AbortSignal;
}

/** Each is the `nexus harness add` flag of that name. */
export interface AddHarnessOptions extends RegistryOptions, LaunchWatch {
  program?: string;
  download?: boolean;
  ignorePath?: boolean;
  unverified?: boolean;
  force?: boolean;
}

/** Each is the `nexus harness check` flag of that name. */
export interface CheckOptions extends LaunchWatch, Patience {
  /** It spends tokens. */
  turn?: boolean;
  tui?: boolean;
  cwd?: string;
  /** The harness's own arguments. */
  argv?: string[];
}

export interface ServiceOptions {
  /** Also bring back the agents at login. */
  restore?: boolean;
  /** Also keep `nexus web` running, which opens a port. Only a person may. Without it, an earlier one is removed. */
  web?: boolean;
}
