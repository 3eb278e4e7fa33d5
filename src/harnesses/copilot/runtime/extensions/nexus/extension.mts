// Speaks for Copilot's TUI. Copilot starts it anew for each conversation, and at each reload of its extensions.
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { readFrames, toFrame } from '../../../../../transport/framing.js';
import { planEntry } from '../../../../shared/tools.js';
import type { SaidEvent, TuiCommand } from '../../../../tui/protocol.js';
import { requestOf, type Request } from '../../../requests.js';
import type { Sdk, Session, SessionEvent } from '../../../sdk.js';
import { translate, type Calls } from '../../../translate.js';

const CONSENT_MS = 3000;
const LOOK_MS = 1000;
const ASKS =
  /^(permission|elicitation|exit_plan_mode|user_input|sampling|auto_mode_switch|session_limits_exhausted)\.(requested|completed)$/;

const host = connect(process.env.NEXUS_BRIDGE ?? '');
const say = (event: SaidEvent): void => void host.write(toFrame(event));
const calls: Calls = new Map();
const requests = new Map<string, Request>();
let session: Session;
/** Mail that Copilot has, and its model has not. */
let unread: string | undefined;
/** How the running turn ends, as far as is known. */
let end: Omit<Extract<SaidEvent, { type: 'turn_end' }>, 'type'> | undefined;

// Some steps ask Copilot for more, and must not be overtaken meanwhile.
let steps = Promise.resolve();
const inOrder = (step: () => Promise<unknown>): void => void (steps = steps.then(step).then(() => {}, report));
const report = (error: Error): void => say({ type: 'notice', text: `Copilot refused Nexus: ${error.message}` });

void readFrames(host, (frame) => inOrder(() => obey(frame as TuiCommand))).finally(() => process.exit());

async function obey(command: TuiCommand): Promise<unknown> {
  if (command.type === 'hello') return start(command);
  // Without flushQueued, it would drop what the person has typed ahead.
  if (command.type === 'interrupt')
    return void (command.forMail ? session.rpc.interruptMainTurn({ flushQueued: true }) : session.abort()).catch(
      report,
    );
  if (command.type === 'answer') return requests.get(command.key)?.settle(command);
  if (command.type === 'prompt') {
    watch(command.text).catch(report);
    // Its queue would also wait for subagents and background jobs.
    return session.send({ prompt: command.text, mode: command.steer || !end ? 'immediate' : 'enqueue' });
  }
  say({ type: 'history', events: await history() });
}

/** This also finds the calls that are still open. */
async function history(): Promise<Extract<SaidEvent, { type: 'history' }>['events']> {
  const told = (await session.getEvents()).flatMap((event) => translate(event, calls));
  return told.filter((event) => event.type !== 'tool_start');
}

async function start({ primer, unconfirmed }: Extract<TuiCommand, { type: 'hello' }>): Promise<void> {
  session = await join({ systemMessage: { mode: 'append', content: primer } });
  session.on((event) => inOrder(() => follow(event)));
  const prompts = (await history()).flatMap((event) => (event.type === 'input' ? event.text : []));
  if (unconfirmed && prompts.includes(unconfirmed)) say({ type: 'input', text: unconfirmed });
  else if (unconfirmed) watch(unconfirmed).catch(report);
  await countTasks();
  // A turn of the extension before this one may go on, or have ended unseen.
  if ((await session.rpc.metadata.isProcessing()).processing) end = {};
  else say({ type: 'turn_end', outcome: 'interrupted' });
  say({ type: 'conversation', id: session.sessionId, resumed: prompts.length > 0 });
  say({ type: 'ready' });
}

/** Copilot asks the person before an extension may see permission requests. After a no, it joins without them. */
async function join(config: object): Promise<Session> {
  const sdk = (await import(import.meta.resolve('@github/copilot-sdk/extension'))) as Sdk;
  const detail = 'Copilot asks whether the Nexus extension may handle permission requests. Answer in its terminal.';
  const asking = setTimeout(() => say({ type: 'dialog', detail }), CONSENT_MS);
  try {
    return await sdk.joinSession({ ...config, onPermissionRequest: () => ({ kind: 'no-result' }) });
  } catch {
    say({ type: 'notice', text: 'Nexus may not see its permission requests, so they show only in its terminal.' });
    return await sdk.joinSession(config);
  } finally {
    clearTimeout(asking);
    say({ type: 'dialog', detail: null });
  }
}

/** No event says that Esc or an edit of the queue has dropped mail. One look could fall between the queue and the turn. */
async function watch(text: string): Promise<void> {
  unread = text;
  for (let misses = 0; misses < 2;) {
    await delay(LOOK_MS);
    if (unread !== text) return;
    const { items, steeringMessages } = await session.rpc.queue.pendingItems();
    const { processing } = await session.rpc.metadata.isProcessing();
    misses = processing || items.length + steeringMessages.length > 0 ? 0 : misses + 1;
  }
  inOrder(() => Promise.resolve(unread === text && say({ type: 'returned' })));
}

async function follow(event: SessionEvent): Promise<void> {
  const { type, data, agentId } = event;
  if (ASKS.test(type) && 'requestId' in data) return followRequest(event, data.requestId);
  if (type === 'assistant.usage') {
    const { inputTokens = 0, outputTokens = 0, cacheReadTokens: cachedTokens = 0 } = data;
    say({ type: 'usage', usage: { inputTokens: inputTokens - cachedTokens, outputTokens, cachedTokens } });
    if (!agentId && end) say({ type: 'model', name: data.model });
  }
  if (agentId) return;
  if (type === 'user.message' && data.content === unread) unread = undefined;
  // It is not idle between a turn and one that was queued.
  if (type === 'user.message' && data.delivery !== 'steering') endTurn();
  if (type === 'assistant.turn_start') say({ type: 'turn_start' });
  if (type === 'assistant.turn_start' || type === 'user.message') end = end?.outcome === 'interrupted' ? end : {};
  for (const told of translate(event, calls)) say(told);
  if (type === 'session.model_change') say({ type: 'model', name: data.newModel });
  if (type === 'abort' || (type === 'assistant.idle' && data.aborted)) end &&= { outcome: 'interrupted' };
  if (type === 'session.error') await fail(data);
  if (type === 'assistant.idle' || type === 'session.idle') await countTasks().finally(endTurn);
  if (type !== 'session.todos_changed') return;
  const { rows } = await session.rpc.plan.readSqlTodos();
  say({
    type: 'plan',
    entries: rows.map(({ title = '', status }) => planEntry(title, status?.replace('done', 'completed'))),
  });
}

async function fail({ errorType, message: error }: { errorType: string; message: string }): Promise<void> {
  let login = errorType === 'authentication';
  // With no login at all, it fails before it echoes the prompt, which would otherwise go round for ever.
  if (!end && unread) {
    say({ type: 'input', text: unread });
    unread = undefined;
    login = !(await session.rpc.gitHubAuth.getStatus()).isAuthenticated;
  }
  end = { outcome: 'failed', error, login, limit: ['rate_limit', 'quota'].includes(errorType) ? {} : undefined };
}

function followRequest(event: SessionEvent, key: string): void {
  const isOpen = event.type.endsWith('.requested');
  const request = requestOf(event, session.rpc);
  if (request) {
    requests.set(key, request);
    say({ type: 'approval', key, asked: request.asked });
  } else if (!isOpen && requests.delete(key)) say({ type: 'approval_closed', key });
  else say({ type: 'dialog', detail: isOpen ? 'Copilot asks something in its terminal.' : null });
}

function endTurn(): void {
  if (end) say({ type: 'turn_end', ...end });
  end = undefined;
}

async function countTasks(): Promise<void> {
  const running = (await session.rpc.tasks.list()).tasks.filter(({ status }) => status === 'running');
  say({ type: 'subagents', running: running.filter(({ type }) => type === 'agent').length });
  say({ type: 'jobs', running: running.filter(({ attachmentMode }) => attachmentMode === 'attached').length });
}
