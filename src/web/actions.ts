// All that the page can do. Each action names what was on screen, and is refused if that has changed.
import * as z from 'zod';
import type { Nexus } from '../client/nexus.js';
import type { Agent } from '../protocol/agent.js';
import { NexusError } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { reply, type Answered } from '../protocol/request.js';
import { checkLastTurn, turnOf } from '../protocol/turn.js';
import { deferred } from '../system/deferred.js';
import { count } from '../text/strings.js';
import { excerpt } from '../text/words.js';
import { messageReceipt } from './views.js';
import type { Receipt } from './wire.js';

/** `key` is the same in each try of one action. */
type Act<Given> = (nexus: Nexus, given: Given, key: string) => Promise<Receipt>;

function action<Shape extends z.ZodRawShape>(shape: Shape, act: Act<z.output<z.ZodObject<Shape>>>): Act<unknown> {
  const schema = z.strictObject(shape);
  return async (nexus, body, key) => act(nexus, schema.parse(body), key);
}

const id = z.string().min(1).max(200);
const ofRequest = { agent: id, request: id };
const ofTurn = { agent: id, turn: z.int() };

export const ACTIONS = {
  allow: action({ ...ofRequest, always: z.boolean().optional() }, async (nexus, { agent, request, always }) =>
    settled(await nexus.approve(agent, request, { always })),
  ),

  deny: action({ ...ofRequest, reason: z.string().optional() }, async (nexus, { agent, request, reason }) =>
    settled(await nexus.deny(agent, request, { reason: reason?.trim() || undefined })),
  ),

  answer: action({ ...ofRequest, replies: z.array(reply) }, async (nexus, { agent, request, replies }) =>
    settled(await nexus.answer(agent, replies, request)),
  ),

  reply: action({ agent: id, text: z.string() }, write),

  interrupt: action(ofTurn, async (nexus, { agent, turn }) => {
    if (!isInTurn(await atTurn(nexus, agent, turn)))
      throw new NexusError('not_possible', 'It has no turn to interrupt.');
    const after = await nexus.interrupt(agent, { lastTurn: turn });
    if (turnOf(after) !== turn || !isInTurn(after)) return { text: `The turn of ${labelOf(after)} has ended.` };
    return { text: `The turn of ${labelOf(after)} has not ended. It is still ${after.state}.`, failed: true };
  }),

  retry: action(ofTurn, async (nexus, { agent, turn }) => {
    await atTurn(nexus, agent, turn);
    const { retried, ...after } = await nexus.retry(agent, { lastTurn: turn });
    const again = retried.length > 0 ? `gets ${count(retried.length, 'message')} again` : 'had no message to retry';
    return { text: `${labelOf(after)} is resumed, and ${again}.` };
  }),

  'mark-seen': action(ofTurn, async (nexus, { agent, turn }) => {
    const after = await nexus.markSeen(agent, turn);
    checkLastTurn(labelOf(after), after, turn);
    return { text: `That turn of ${labelOf(after)} is marked as seen.` };
  }),

  'mark-read': action({ ids: z.array(id) }, async (nexus, { ids }) => {
    await nexus.markRead(ids);
    return { text: 'Marked as read.' };
  }),

  'add-task': action(
    { directory: z.string().startsWith('/'), text: z.string() },
    async (nexus, { directory, text }, key) => {
      const task = await nexus.addTask(text, { cwd: directory, key });
      return { text: `Added ${task.id}.`, task: task.id };
    },
  ),

  comment: action({ task: id, text: z.string() }, async (nexus, { task, text }, key) => {
    const { agent, state } = await nexus.task(task);
    if (!agent) throw new NexusError('not_possible', `${task} is ${state}, and has no author to write to.`);
    return write(nexus, { agent, text }, key);
  }),

  // A check may take half an hour, so the rest is told by the task itself.
  land: action({ task: id, commit: z.string().regex(/^[0-9a-f]{40,64}$/) }, async (nexus, { task, commit }) => {
    const [queued, leave] = [deferred(), new AbortController()];
    const landing = nexus.land([task], { commit, onProgress: () => queued.resolve(), signal: leave.signal });
    await Promise.race([queued.promise, landing]).finally(() => leave.abort());
    return { text: `Approved ${commit.slice(0, 7)}.`, task };
  }),

  'retry-task': action({ task: id, since: z.string() }, async (nexus, { task, since }) => {
    const before = await nexus.task(task);
    if (before.since !== since) throw new NexusError('not_possible', `${task} has moved on, and is ${before.state}.`);
    await nexus.retryTask(task);
    return { text: `Retried ${task}.`, task };
  }),
};

/** It cuts no turn, since interrupting has a button of its own. */
async function write(nexus: Nexus, { agent, text }: { agent: string; text: string }, key: string): Promise<Receipt> {
  return messageReceipt(await nexus.send(agent, text, { timing: 'yield_turn', key }));
}

function isInTurn({ state }: Agent): boolean {
  return state === 'busy' || state === 'waiting';
}

/** The agent's own daemon has the last word, but that of an earlier release does not check. */
async function atTurn(nexus: Nexus, agent: string, turn: number): Promise<Agent> {
  const now = await nexus.show(agent);
  checkLastTurn(labelOf(now), now, turn);
  return now;
}

function settled(agent: Agent & Answered): Receipt {
  const { request, allow, answers, reason, reasonSentAs } = agent.answered;
  const label = labelOf(agent);
  if (answers) return { text: `${label} has your answer: ${excerpt(answers.flat().join(', '), 120)}` };
  const verdict = allow ? 'Allowed' : request.kind === 'question' ? 'Dismissed' : 'Denied';
  const why = reason ? (reasonSentAs ? ', and your reason follows as a message' : ' and your reason') : '';
  return { text: `${verdict}. ${label} has your answer${why}.` };
}
