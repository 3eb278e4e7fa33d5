// The requests that a dialler makes of another machine, and how it reads what comes back.
import * as z from 'zod';
import type { Agent } from '../../protocol/agent.js';
import type { ItemOf, Method, Results } from '../../protocol/daemon-api.js';
import {
  bareName,
  farAgent,
  farDiff,
  farMessage,
  farRequest,
  farTask,
  farText,
  farTime,
  farWord,
  messageId,
  sessionId,
  type FarAgent,
} from '../../protocol/far-views.js';
import { postingItems, postingResults } from '../../protocol/posting.js';
import { answer } from '../../protocol/request.js';
import { row } from '../../protocol/row.js';
import { ViewItem } from '../../protocol/terminal.js';
import { ourAdvice, ourAgent, ourLabel, ourMessage, ourRow, ourTask, ourTaskId, type Terms } from './terms.js';

export interface Source extends Terms {
  view(agent: FarAgent): Agent;
}

/** Throws a ZodError at anything else. */
type Reader<T> = (raw: unknown, from: Source) => T;

/** An item that is read as undefined, or that has no reader, is dropped. */
interface Reading<M extends Method> {
  result: Reader<Results[M]>;
  item?: Reader<ItemOf<M> | undefined>;
}

function reader<In, Out = In>(schema: z.ZodType<In>, inOurTerms?: (from: Source, value: In) => Out): Reader<Out> {
  return (raw, from) => (inOurTerms ? inOurTerms(from, schema.parse(raw)) : (schema.parse(raw) as unknown as Out));
}

const nothing = reader(z.null());
const agent = reader(farAgent, (from, value) => from.view(ourAgent(from, value)));
const message = reader(farMessage, ourMessage);
const messages = reader(z.array(farMessage), (from, all) => all.map((each) => ourMessage(from, each)));
const dated = z.looseObject({ at: farTime });
/** A later release may have kinds of row that this one lacks. */
const datedRow = reader(dated, (from, raw) => {
  const { data } = row.safeParse(raw);
  return data && ourRow(from, data);
});
const notice = reader(z.object({ notice: farText.optional() }), (from, { notice: text }) =>
  text === undefined ? undefined : { notice: ourAdvice(from, text) },
);
const totals = {
  turns: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number(),
  costUsd: z.number().nullable(),
};

function agentWith<More extends z.ZodRawShape>(shape: More): Reader<Agent & z.output<z.ZodObject<More>>> {
  const more = z.object(shape);
  return (raw, from) => ({ ...agent(raw, from), ...more.parse(raw) });
}

const waited = agentWith({ shortfall: farText.nullable().optional(), answer: z.string().optional() });
const hit = z.object({ sessionId, agent: bareName });

export const FORWARDABLE: { [M in Method]?: Reading<M> } = {
  launch: { result: agent, item: notice },
  checkLaunch: { result: nothing },
  show: { result: agent },
  rename: { result: agent },
  view: { result: reader(z.object({ running: z.boolean() })), item: reader(ViewItem) },
  viewInput: { result: nothing },
  revive: { result: agent, item: notice },
  resume: { result: agent, item: notice },
  retry: { result: agentWith({ retried: z.array(messageId) }), item: notice },
  markSeen: { result: agent },
  pause: { result: agent },
  interrupt: { result: agent },
  stop: { result: agent },
  restart: { result: agent, item: notice },
  set: { result: agent, item: notice },
  handoff: { result: agent, item: notice },
  fork: { result: agent, item: notice },
  remove: {
    result: agentWith({ worktreeKept: farText.nullable(), savedAs: farWord.nullable(), discarded: z.array(farText) }),
    item: notice,
  },
  restore: {
    result: reader(
      z.array(
        z.object({
          sessionId,
          name: bareName.nullable(),
          outcome: z.enum(['restored', 'running', 'asleep', 'failed']),
          paused: z.boolean(),
        }),
      ),
      (_, all) => all.map((each) => ({ ...each, cut: null, error: null })),
    ),
  },
  answer: {
    result: agentWith({ answered: answer.extend({ request: farRequest, reasonSentAs: messageId.nullable() }) }),
  },
  waitFor: { result: waited, item: agent },
  log: { result: nothing, item: datedRow },
  search: {
    result: nothing,
    item: (raw, from) => {
      const { agent: label, sessionId: id } = hit.parse(raw);
      const found = datedRow(raw, from);
      return found && { ...found, sessionId: id, agent: ourLabel(from, label) };
    },
  },
  usage: {
    result: reader(
      z.array(
        z.object({
          ...totals,
          sessionId: farWord,
          name: bareName.nullable(),
          project: farWord.nullable(),
          task: farWord.nullable(),
          removed: z.boolean(),
        }),
      ),
      // The ids of its own tasks mean other tasks here.
      (from, all) => all.map((each) => ({ ...each, machine: from.name, task: each.task && ourLabel(from, each.task) })),
    ),
  },
  usageByTime: {
    result: nothing,
    item: reader(z.object({ ...totals, at: z.number().min(0).max(Date.UTC(9000, 0)) }), (from, quarter) => ({
      ...quarter,
      at: quarter.at - from.clockAheadMs,
    })),
  },
  diff: { result: reader(farDiff, ({ name }, diff) => ({ ...diff, machine: name })) },
  land: {
    result: reader(z.array(farTask), (from, all) => all.map((task) => ourTask(from, task))),
    item: reader(
      z.union([z.object({ queued: z.array(farTask.shape.id) }), z.object({ task: farTask })]),
      (from, item) =>
        'task' in item ? { task: ourTask(from, item.task) } : { queued: item.queued.map((id) => ourTaskId(from, id)) },
    ),
  },
  messages: { result: nothing, item: message },
  message: { result: message },
  cancel: { result: message },
  deadLetters: { result: nothing, item: message },
  requeue: { result: messages },
  purge: { result: messages },
  postings: { result: nothing, item: reader(postingItems.postings) },
  openStore: { result: reader(postingResults.openStore) },
  putPack: { result: reader(postingResults.putPack) },
  takePack: { result: reader(postingResults.takePack) },
  post: { result: reader(postingResults.post) },
  tellPosted: { result: reader(postingResults.tellPosted) },
  changePosted: { result: reader(postingResults.changePosted) },
  postedWork: { result: reader(postingResults.postedWork) },
  mergePosted: { result: reader(postingResults.mergePosted) },
  dropPosted: { result: reader(postingResults.dropPosted) },
  packPosted: { result: nothing, item: reader(postingItems.packPosted) },
  inboxAfter: {
    result: nothing,
    item: reader(z.object({ id: messageId, seq: z.int(), from: hit.shape.agent, fromId: bareName, body: z.string() })),
  },
};
