// The extension that speaks for pi's TUI.
import type { Context, Pi } from '../api.js';
import { Link } from '../link.js';
import { callOf, endingOf, STEERED, textOf, toolEnd, usageOf, type Call, type Http } from '../translate.js';

/** pi does not say whether it asks about trust, or has a saved answer. */
const TRUST_MS = 5000;
const TRUST = 'pi may be asking whether to trust this folder. Attach to answer.';

export default function speak(pi: Pi): void {
  const path = process.env.NEXUS_BRIDGE;
  if (!path) return;
  const link = ((globalThis as { nexusLink?: Link }).nexusLink ??= new Link(path));
  followSession(pi, link);
  followTurns(pi, link);
  followResponses(pi, link);
}

function followSession(pi: Pi, link: Link): void {
  const nameModel = ({ model }: Context): void => model && link.say({ type: 'model', name: model.id });
  pi.on('project_trust', () => {
    setTimeout(() => link.session ?? link.say({ type: 'blocked', by: 'trust', cause: TRUST }), TRUST_MS).unref();
    return { trusted: 'undecided' };
  });
  pi.on('session_start', ({ reason }, context) => {
    const { sessionManager: session, cwd } = context;
    link.session = { pi, context };
    link.say({ type: 'blocked', by: 'trust', cause: null });
    if (reason !== 'startup') link.say({ type: 'command', name: reason });
    // By its id, pi resumes only a conversation of the directory that it is started in.
    const id = (cwd !== process.cwd() && session.getSessionFile()) || session.getSessionId();
    const resumed = reason !== 'fork' && session.getBranch().some(({ message }) => message?.role === 'user');
    link.say({ type: 'conversation', id, resumed });
    nameModel(context);
    link.say({ type: 'ready' });
    link.reviewSoon();
  });
  pi.on('session_shutdown', () => {
    link.session = undefined;
    link.say({ type: 'dialog', detail: null });
  });
  pi.on('model_select', (_, context) => nameModel(context));
  pi.on('ui_prompt_start', ({ title }) => link.say({ type: 'dialog', detail: title || 'A dialog of an extension' }));
  pi.on('ui_prompt_end', () => link.say({ type: 'dialog', detail: null }));
}

function followTurns(pi: Pi, link: Link): void {
  // pi takes no prompt while it summarises, so that counts as a turn.
  const summarise = (name: string): void => {
    link.say({ type: 'command', name });
    link.startTurn();
    link.reviewSoon();
  };
  pi.on('session_before_compact', ({ reason }) => (reason === 'manual' ? summarise('compact') : link.startTurn()));
  pi.on('session_before_tree', ({ preparation }) => (preparation.userWantsSummary ? summarise('tree') : undefined));
  pi.on('session_compact', ({ compactionEntry: { usage } }) => usage && link.say(usageOf(usage)));
  pi.on('agent_start', () => link.startTurn());
  pi.on('turn_end', ({ outcome, entries }) => {
    const { mail } = link;
    if (!mail?.steer || outcome !== 'completed') return;
    link.mail = undefined;
    link.say({ type: 'input', text: mail.text });
    const entry = { type: 'custom_message', customType: STEERED, content: mail.text, display: true };
    return { entries: [...entries, entry], continue: true };
  });
  pi.on('agent_settled', ({ aborted }) => link.endTurn(aborted ? { outcome: 'interrupted' } : undefined));
}

function followResponses(pi: Pi, link: Link): void {
  const calls = new Map<string, Call>();
  const byExtensions = new Set<string>();
  let http: Http | undefined;
  pi.on('input', ({ text, source }) => void (source === 'extension' && text !== link.sent && byExtensions.add(text)));
  pi.on('turn_start', () => void (http = undefined));
  pi.on('after_provider_response', (response) => void (http = response));
  pi.on('message_update', ({ assistantMessageEvent: { type, delta: text } }) => {
    if (type === 'text_delta') link.say({ type: 'chunk', text });
    if (type === 'thinking_delta') link.say({ type: 'chunk', of: 'thinking', text });
  });
  pi.on('message_end', ({ message }) => {
    const text = textOf(message.content);
    if (message.role === 'user') return link.say({ type: 'input', text, own: byExtensions.delete(text) });
    if (message.usage) link.say(usageOf(message.usage));
    if (message.role !== 'assistant') return;
    link.say({ type: 'chunk_end' });
    link.ending = endingOf(message, http);
  });
  pi.on('tool_execution_start', ({ toolCallId, toolName, args }) => {
    const call = callOf(toolCallId, toolName, args);
    calls.set(toolCallId, call);
    link.say({ type: 'tool_start', call });
  });
  pi.on('tool_execution_end', ({ toolCallId, result, isError }) => {
    const call = calls.get(toolCallId);
    calls.delete(toolCallId);
    if (call) link.say(toolEnd(call, result, isError));
  });
}
