import * as z from 'zod';
import { TURN_OUTCOMES } from './choices.js';
import { NexusError } from './errors.js';
import { keeping } from './keeping.js';
import { failure } from './message.js';

/** How a turn ended. */
export const endedTurn = keeping({
  /** Its number in the record. */
  turn: z.number(),
  outcome: z.enum(TURN_OUTCOMES),
  error: failure.nullable(),
  at: z.string(),
  /** The first line of its answer, or of the cause if it failed. */
  summary: z.string(),
});

export const lastTurn = endedTurn.extend({
  /** A person has looked at its pane, read its log or taken its answer. */
  seen: z.boolean(),
});

export type EndedTurn = z.infer<typeof endedTurn>;
export type LastTurn = z.infer<typeof lastTurn>;

/** 0 before any has ended. */
export function turnOf({ lastTurn }: { lastTurn: LastTurn | null }): number {
  return lastTurn?.turn ?? 0;
}

/** Keeps an interrupt or a retry that comes late from hitting a turn that its sender has not seen. */
export function checkLastTurn(label: string, agent: { lastTurn: LastTurn | null }, seen?: number): void {
  if (seen !== undefined && seen !== turnOf(agent))
    throw new NexusError('not_possible', `${label} has ended a turn since then, so nothing was done.`);
}
