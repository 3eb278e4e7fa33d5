import * as z from 'zod';
import { maybe } from '../../shared/lenient.js';
import { Refusal, unlessGone, type Api } from './api.js';
import { findSession } from './conversation.js';

const FORBIDDEN = 403;

const statuses = z.array(z.object({ status: z.string() })).default([]);
const goal = z.object({ output: maybe(z.object({ status: z.string() })) }).optional();

/**
 * What would end with the server in one conversation, as a reason to stay awake.
 * A goal counts only where a turn has run, since OpenCode pauses one that an earlier server began.
 */
export async function pendingIn(api: Api, id: string, hasRun: boolean): Promise<string | undefined> {
  const session = await findSession(api, id);
  if (!session) return undefined;
  const [schedules, terminals, hasGoal] = await Promise.all([
    api.call('GET', `/experimental/schedule?sessionID=${id}`).catch(unlessOff),
    api.call('GET', `/experimental/session/${id}/terminal`).catch(unlessOff),
    hasRun && isGoalActive(api, id, session.location.directory),
  ]);
  if (hasGoal || statuses.parse(schedules).some(({ status }) => status === 'active')) return 'a wake-up of its own';
  return statuses.parse(terminals).some(({ status }) => status === 'running') ? 'a background job' : undefined;
}

async function isGoalActive(api: Api, sessionID: string, directory: string): Promise<boolean> {
  const query = new URLSearchParams({ 'location[directory]': directory }).toString();
  const reply = await api.call('POST', `/rpc/opencode.goal/get?${query}`, { input: { sessionID } }).catch(unlessOff);
  return goal.parse(reply)?.output?.status === 'active';
}

/** For a feature that is turned off, or that this version lacks. */
function unlessOff(error: unknown): undefined {
  return error instanceof Refusal && error.status === FORBIDDEN ? undefined : unlessGone(error);
}
