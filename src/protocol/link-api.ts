// All that two daemons say to each other. They may be of different releases, so add to these and never change them.
import * as z from 'zod';
import { MACHINE_ID, MACHINE_NAME } from './address.js';
import { ALERT_KINDS } from './choices.js';
import {
  bareName,
  farAgent,
  farFailure,
  farHeld,
  farOutcome,
  farState,
  farText,
  farTime,
  farWord,
  messageId,
  sessionId,
} from './far-views.js';
import { LIMITS } from './limits.js';
import { messageState, timing } from './message.js';

/** Raised only when the two could no longer carry mail. Anything less is negotiated, by `can`. */
export const LINK_PROTOCOL = 1;
/** The most letters, receipts or ids in one frame. */
export const FRAME_ENTRIES = 200;

const machineId = z.string().regex(MACHINE_ID);
const machineName = z.string().regex(MACHINE_NAME);
const ownId = z.union([sessionId, z.enum(['human', 'nexus'])]);
const attempt = z.int().min(1);
const clock = z.number().min(0).max(Date.UTC(9000, 0));
const channel = z.object({ channel: z.int() });
const several = <Entry extends z.ZodType>(entry: Entry): z.ZodArray<Entry> => z.array(entry).max(FRAME_ENTRIES);

/** Someone on the speaker's own machine, unless a dialler passes on what a third has sent. */
const sender = z.object({
  id: ownId,
  label: bareName,
  machine: z.object({ id: machineId, name: machineName }).optional(),
});

const letter = z.object({
  id: messageId,
  attempt,
  from: sender,
  body: z.string(),
  timing,
  hop: z.int().min(0),
  awaited: z.boolean(),
  quiet: z.boolean().optional(),
  disposable: z.boolean().optional(),
  /** For timed mail. The two clocks may differ, so it is a span. */
  dueInMs: z.number().min(0).optional(),
});

const mirrored = z.object({
  state: messageState,
  attempt,
  turn: z.int().optional(),
  deliveredAt: farTime.optional(),
  outcome: farOutcome.optional(),
  error: farFailure.optional(),
  continuedBy: messageId.optional(),
  contextLost: z.boolean().optional(),
  missingVariables: z.array(farWord).max(1000).optional(),
  purged: z.boolean().optional(),
});

const receipt = z.discriminatedUnion('is', [
  /** `took` answers the offer, or the cancelling, of that attempt. */
  z.object({ is: z.literal('here'), id: messageId, took: attempt.optional(), progress: mirrored, held: farHeld }),
  z.object({ is: z.literal('refused'), id: messageId, attempt, error: farFailure }),
  /** It and all after it in that round have to be offered again. */
  z.object({ is: z.literal('later'), id: messageId, round: z.int(), why: farText }),
  z.object({ is: z.literal('unknown'), id: messageId }),
]);

export const farEntry = z.object({
  agent: farAgent,
  team: z.object({ file: z.string().max(8192), entry: farWord, launching: z.boolean() }).nullable(),
});

/** `all` ends the first account of a link, and lists every agent that there is. */
const changes = {
  removed: z.array(sessionId).max(LIMITS.agents),
  all: z.array(sessionId).max(LIMITS.agents).optional(),
};

/** What either end may say. */
export const MAIL_API = {
  ping: z.object({}),
  /** `machine` asks a dialler to pass it on. */
  mail: z.object({ to: ownId, machine: machineId.optional(), round: z.int(), letters: several(letter) }),
  ask: z.object({ ids: several(messageId) }),
  cancel: z.object({ id: messageId, attempt }),
  purge: z.object({ id: messageId }),
  receipts: z.object({ receipts: several(receipt) }),
  /** Waits for the answer to a message that was sent as awaited. */
  outcome: channel.extend({ id: messageId }),
  /** Gives up a request that has a channel. */
  close: channel,
};

/** What else a machine that was dialled may say. It speaks first. */
export const FAR_API = {
  hello: z.object({
    protocol: z.int(),
    version: farWord,
    id: machineId,
    /** Tells one daemon from another with the same id. */
    run: farWord,
    /** The daemon requests that it knows, and `scopes` if it takes scoped names. */
    can: z.array(z.string()).max(1000),
  }),
  joined: z.object({ knownAs: machineName, now: clock, inboxAt: z.int() }),
  agents: z.object({ entry: farEntry.optional(), ...changes }),
  alert: z.object({
    kind: z.enum(ALERT_KINDS).catch('fault'),
    agent: bareName.catch('nexus'),
    text: farText,
    request: z.object({ id: farWord, text: z.string().max(4 * LIMITS.requestTextLength) }).optional(),
  }),
  items: channel.extend({ items: z.array(z.unknown()) }),
};

/** What else the machine that dialled may say. It has a login over there, so `call` lets it do all that a person may. */
export const DIALLER_API = {
  /** `knownAs` is its name for this machine. */
  join: z.object({
    protocol: z.int(),
    version: farWord,
    id: machineId,
    name: machineName,
    knownAs: machineName.optional(),
    can: z.array(z.string()).max(1000).optional(),
  }),
  /** Of its own agents, or of those of another machine that it dials. */
  names: z.object({
    machine: z.object({ id: machineId, name: machineName, reachable: z.boolean() }).optional(),
    agents: z.array(z.object({ sessionId, name: bareName.nullable(), state: farState })).max(LIMITS.agents),
    ...changes,
  }),
  /** The other machines that it dials. */
  others: z.object({ ids: z.array(machineId) }),
  /** It will not dial again. */
  leave: z.object({}),
  call: channel.extend({
    method: z.string(),
    params: z.unknown(),
    by: sender.extend({ kind: z.enum(['person', 'agent', 'program', 'nexus']), present: z.boolean() }),
  }),
  /** It has taken a frame of that channel's items. */
  more: channel,
};

export const outcomeAnswer = z.object({ answer: z.string().optional(), error: farFailure.optional() });

type Api = typeof MAIL_API & typeof FAR_API & typeof DIALLER_API;
export type LinkMethod = keyof Api;
export type Said<M extends LinkMethod> = z.output<Api[M]>;
export type Sender = z.infer<typeof sender>;
export type Letter = z.infer<typeof letter>;
export type Receipt = z.infer<typeof receipt>;
export type FarEntry = z.infer<typeof farEntry>;
