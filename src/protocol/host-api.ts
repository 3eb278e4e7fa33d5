// What a daemon and a host say to each other. A host outlives upgrades, so add to these and never change them.
import * as z from 'zod';
import {
  agentMode,
  approval,
  backendId,
  environment,
  jsonObject,
  permissions,
  processId,
  providerLimit,
} from './agent.js';
import { TURN_OUTCOMES } from './choices.js';
import { keeping } from './keeping.js';
import { manifest } from './manifest.js';
import { failure } from './message.js';
import { agentRequest, answer } from './request.js';
import { usage } from './row.js';
import { endedTurn } from './turn.js';

/** What a host learns that has to outlast it. */
export const facts = keeping({
  resumeId: z.string().nullable(),
  /** Whether that conversation has anything to lose. */
  hadTurn: z.boolean(),
  /** A conversation was lost, and no receipt has said so yet. */
  contextLost: z.boolean(),
  bridgeState: jsonObject,
  /** The conversation that it branches from, until the branch has had a turn. */
  forkOf: z.string().optional(),
  /** The latest conversations whose turns its record has. */
  recorded: z.array(z.string()).optional(),
  model: z.string().optional(),
  limit: providerLimit.nullable(),
  tokens: z.number(),
  costUsd: z.number().optional(),
  /** What of those is in no turn's end yet, so that a kill does not lose it. */
  spending: usage.optional(),
});

/** The facts that a host ends by leaving them out. Others that it does not name stay as they were. */
export const ONLY_IF_TOLD = { spending: undefined, forkOf: undefined };

/** All that a host needs to run one agent. It holds the environment, so it never goes to disk. */
export const runtimeSpec = z.object({
  sessionId: z.string(),
  name: z.string().nullable(),
  project: z.string().nullable(),
  role: z.string().nullable(),
  harness: z.string(),
  manifest: manifest.nullable(),
  mode: agentMode,
  backend: backendId.nullable(),
  place: jsonObject,
  cwd: z.string(),
  /** The launching shell's, and what the manifest and --env lay over it. */
  shellEnv: environment,
  env: environment,
  program: z.string(),
  adapter: z.string().nullable(),
  /** Of the program, if it has said. */
  version: z.string().nullable().default(null),
  argv: z.array(z.string()),
  revival: z.boolean(),
  /** It takes the place of a TUI that was started by hand. */
  isAdoption: z.boolean().default(false),
  initialPrompt: z.string().nullable(),
  /** Who wrote a prompt in the argv, if no person did. */
  promptedBy: z.string().nullable().default(null),
  forkedFrom: z.object({ label: z.string(), cwd: z.string() }).optional(),
  formerly: z.object({ cwd: z.string(), argv: z.array(z.string()) }).optional(),
  permissions,
  options: jsonObject.default({}),
  /** The setting of that name. */
  sharedServers: z.array(z.string()).default([]),
  /** What to put on record as it starts. */
  notices: z.array(z.string()).default([]),
  /** What it has to do with tasks, which decides its tools. */
  duties: z.array(z.string()).default([]),
  token: z.string(),
  /** This build's copy of the files that harnesses load. */
  assets: z.string(),
  facts,
});

/** How far one attempt at one message has come. */
const handover = z.object({
  id: z.string(),
  attempt: z.number(),
  state: z.enum(['sending', 'delivered', 'done', 'failed', 'returned']),
  turn: z.number().optional(),
  deliveredAt: z.string().optional(),
  contextLost: z.boolean().optional(),
  outcome: z.enum(TURN_OUTCOMES).optional(),
  error: failure.optional(),
  /** The message that cut this one's turn, and whose turn therefore holds the answer. */
  continuedBy: z.string().optional(),
  /** A limit had failed this attempt, and then the harness took its work up again by itself. */
  resumed: z.boolean().optional(),
});

const hostStatus = z.object({
  state: z.enum(['starting', 'idle', 'busy', 'waiting', 'ending']),
  detail: z.string().nullable(),
  since: z.string(),
  turn: z.number(),
  /** Earlier hosts do not say. */
  inTurn: z.boolean().optional(),
  /** A turn is running, is not being cut already, and has had its time to confirm its mail. */
  cuttable: z.boolean(),
  pid: z.number().nullable(),
  approvals: z.array(approval),
  /** Hosts of the first release give only the `approvals`. */
  requests: z.array(agentRequest).optional(),
  busy: z.object({ interrupt: z.enum(['cancel', 'preempt', 'steer']), steer: z.boolean() }),
  /** How many commands run in the background whose end will start a turn. */
  jobs: z.number().optional(),
  /** How many prompts a person has typed into it. */
  typed: z.number().optional(),
  /** The latest thing that went wrong in the host, until a later turn has completed. */
  fault: z.string().optional(),
  /** What keeps mail out, when it waits for that alone. `detail` has the cause. */
  blockedBy: z.string().optional(),
  /** The latest turn that has ended under this host. */
  lastTurn: endedTurn.optional(),
  /** It is ending in order to sleep. */
  asleep: z.boolean().optional(),
  /** When a person last came to its terminal, or typed there. `stays`: they are attached to the host itself. */
  viewed: z.object({ at: z.string(), stays: z.boolean() }).optional(),
});

/** Sent at each change, with the handovers that changed. */
export const report = z.object({ status: hostStatus, facts, handovers: z.array(handover) });

export const hostGreeting = z.object({ protocol: z.number() });
export const hostWelcome = z.object({ report, shellEnv: environment });

const mail = z.object({
  id: z.string(),
  attempt: z.number(),
  from: z.string(),
  kind: z.enum(['human', 'agent']),
  body: z.string(),
  /** The sender is waiting for the answer of the turn. */
  awaited: z.boolean(),
  /** A requeued dead letter that the agent may have read before. */
  repeat: z.boolean(),
});

export const hostRequests = {
  hello: hostGreeting,
  /** Answers false for "not now". */
  deliver: z.object({ how: z.enum(['start', 'steer', 'preempt']), mail: z.array(mail) }),
  /** Ends a turn: for the message `by`, or else because a person asked. */
  cut: z.object({ turn: z.number(), by: z.string().optional() }),
  answer: answer.extend({ id: z.string() }),
  /** Also lifts the blocks that only another try can prove gone. */
  clearLimit: z.object({}),
  /** Puts on record what another agent did to this one. Hosts of the first release do not know it. */
  notice: z.object({ text: z.string(), by: z.string().optional() }),
  /** Ends it, if nothing would be lost. Otherwise it answers with the reason. Earlier hosts do not know it. */
  sleep: z.object({}),
  /** Whether text is typed into its prompt. Earlier hosts do not know it. */
  hasDraft: z.object({}),
  /** Turns on or off the `row` notifications. */
  watch: z.object({ on: z.boolean() }),
  /** The journal has the end of these attempts on disk. */
  forget: z.object({ attempts: z.array(handover.pick({ id: true, attempt: true })) }),
};

/** One line of a host's notes. Later lines override earlier ones. */
export const note = z.object({
  handovers: z.array(handover).optional(),
  facts: facts.optional(),
  lastTurn: endedTurn.optional(),
  children: z.array(processId).optional(),
  /** Processes that it could not end. */
  survivors: z.array(processId).optional(),
  /** It got past its start. */
  started: z.boolean().optional(),
  /** It ended in order to sleep. */
  asleep: z.boolean().optional(),
  /** Why it ended. */
  ending: z.string().optional(),
});

export type Facts = z.infer<typeof facts>;
export type RuntimeSpec = z.infer<typeof runtimeSpec>;
export type Handover = z.infer<typeof handover>;
export type HostStatus = z.infer<typeof hostStatus>;
export type Report = z.infer<typeof report>;
export type Mail = z.infer<typeof mail>;
export type Note = z.infer<typeof note>;
export type HostMethod = keyof typeof hostRequests;
export type HostParams<M extends HostMethod> = z.infer<(typeof hostRequests)[M]>;

export function attemptKey({ id, attempt }: Pick<Handover, 'id' | 'attempt'>): string {
  return `${id}/${attempt}`;
}

export function isOver({ state }: Handover): boolean {
  return state !== 'sending' && state !== 'delivered';
}

/** The variable that every process of a runtime inherits, by which leftovers are found. */
export function runtimeMarker(runtimeId: string): string {
  return `NEXUS_RUNTIME=${runtimeId}`;
}
