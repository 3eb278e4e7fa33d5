// Runs beside Qwen Code's TUI, and speaks for it.
import { appendFileSync, existsSync, renameSync, rmSync, watch, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { SaidEvent, TuiCommand } from '../../tui/protocol.js';
import { AS_TEXT, prepare, tail } from './files.mjs';
import { historyOf, type Saved } from './translate.mjs';
import { LAG_MS, Turns, type Hook, type Streamed } from './turns.mjs';

/** Qwen looks for input twice a second, and reports no dialog. One that is idle and silent for this long shows one. */
const PATIENCE_MS = 4000;
/** A second Esc within a second erases a draft. */
const ESCAPE_GAP_MS = 3000;
const UNREAD =
  'Its TUI has not taken the mail. Close any dialog there. If the mail is in its prompt, send that, or any other prompt.';

const scratch = process.argv[2] ?? '';
const file = (name: string): string => join(scratch, name);
prepare(scratch, process.env);

const host = connect(process.env.NEXUS_BRIDGE ?? '').on('close', () => process.exit());
const turns = new Turns(say);
const hooks = tail<{ pid: number; hook: Hook }>(file('hooks.jsonl'), pump);
let stream = (): Streamed[] => [];
let saved = (): Saved[] => [];
let past: Saved[] = [];
let session: string | undefined;
/** The TUI's process. A qwen that the agent runs inherits the hooks. */
let owner: number | undefined;
/** The prompt that Qwen has not yet taken. It is `passed` once a later one has got in. */
let unread: { text: string; line: string; tries: number; isLate?: boolean; isPassed?: boolean } | undefined;
let patience: NodeJS.Timeout | undefined;
let escapedAt = 0;

function say(event: SaidEvent): void {
  host.write(`${JSON.stringify(event)}\n`);
  if (event.type === 'turn_end') rmSync(file('halt'), { force: true });
  if (event.type === 'turn_end' && unread) wait();
  if (event.type !== 'input' || !unread) return;
  if (unread.line === unread.text || event.text.includes(unread.text.replace(/>[^]*/, ''))) unread = undefined;
  else unread.isPassed = unread.isLate;
  say({ type: 'blocked', by: 'tui', cause: null });
}

function send(command: object): void {
  appendFileSync(file('input.jsonl'), `${JSON.stringify(command)}\n`);
}

function obey(command: TuiCommand): void {
  if (command.type === 'history') say({ type: 'history', events: historyOf(past) });
  if (command.type === 'answer')
    send({ type: 'confirmation_response', request_id: command.key, allowed: command.allow });
  if (command.type === 'interrupt') interrupt();
  if (command.type !== 'prompt') return;
  const text = command.text.trim();
  unread = { text, tries: 0, line: text.startsWith('<nexus ') ? AS_TEXT + text : text };
  send({ type: 'submit', text: unread.line });
  wait();
}

/** Over a draft Esc does nothing, so a hook also ends the turn before the model's next response. */
function interrupt(): void {
  if (!turns.running) return say({ type: 'subagents', running: 0 });
  if (turns.running.idleAt) return;
  writeFileSync(file('halt'), '');
  if (Date.now() - escapedAt < ESCAPE_GAP_MS) return;
  escapedAt = Date.now();
  say({ type: 'press_escape' });
}

function wait(): void {
  clearTimeout(patience);
  patience = setTimeout(() => {
    pump();
    if (!unread || turns.running) return;
    unread.isLate = true;
    if (!unread.isPassed) return say({ type: 'blocked', by: 'tui', cause: UNREAD });
    // Esc or Up moved it from Qwen's queue to the composer, where it was erased.
    unread = undefined;
    say({ type: 'returned' });
  }, PATIENCE_MS);
}

function open({ session_id: id, transcript_path: path, source = '', model }: Hook): void {
  if (id === session) return;
  const isFirst = session === undefined;
  turns.end();
  [session, saved] = [id, tail(path, pump)];
  past = saved();
  if (!isFirst && source !== 'startup') say({ type: 'command', name: source });
  say({ type: 'conversation', id, resumed: source !== 'branch' && past.some(({ type }) => type === 'user') });
  if (model) say({ type: 'model', name: model });
  if (isFirst) say({ type: 'ready' });
}

function commanded({ rawCommand: line = '', sentToModel }: NonNullable<Saved['systemPayload']>): void {
  if (sentToModel === undefined) return;
  if (!line.startsWith(AS_TEXT)) say({ type: 'command', name: line.slice(1).split(/\s/)[0] ?? '' });
  if (sentToModel || line !== unread?.line) return;
  // Qwen loads its skills a moment after it has started.
  if (line.startsWith(AS_TEXT))
    return void setTimeout(
      () => line === unread?.line && send({ type: 'submit', text: line }),
      100 * 2 ** unread.tries++,
    );
  // The initial prompt was a command that needs no model.
  say({ type: 'input', text: line });
  say({ type: 'turn_end' });
}

function pump(): void {
  const heard = hooks().flatMap(({ pid, hook }) =>
    (owner ??= pid) === pid || hook.session_id === session ? hook : [],
  );
  const named = (name: string): Hook[] => heard.filter((hook) => hook.hook_event_name === name);
  named('SessionStart').forEach(open);
  turns.stop = [...named('Stop'), ...named('StopFailure')].at(-1) ?? turns.stop;
  for (const line of stream()) turns.streamed(line);
  for (const record of saved()) {
    turns.saved(record);
    if (record.subtype === 'slash_command') commanded(record.systemPayload ?? {});
  }
  const { running } = turns;
  for (const hook of named('UserPromptSubmit')) turns.asking(hook);
  const idle = named('Notification').findLast((hook) => hook.notification_type === 'idle_prompt');
  if (idle && running && Date.parse(idle.timestamp) >= running.since) running.idleAt = Date.now();
  if (idle) for (const lag of Object.values(LAG_MS)) setTimeout(pump, lag + 10);
  turns.endIfSettled();
  if (!turns.running) turns.stop = undefined;
  if (idle && unread) wait();
}

/** Qwen restarts itself after some dialogs. It forgets its queue, and would write over a file that is still there. */
function followStream(): void {
  if (!existsSync(file('events.jsonl'))) return;
  renameSync(file('events.jsonl'), file('stream.jsonl'));
  [stream, owner] = [tail(file('stream.jsonl'), pump), undefined];
  // A new first line has it read the input from the top.
  writeFileSync(file('input.jsonl'), `{"at":${Date.now()}}\n`);
  if (unread) send({ type: 'submit', text: unread.line });
  pump();
}

watch(scratch, followStream);
pump();
createInterface({ input: host }).on('line', (line) => obey(JSON.parse(line) as TuiCommand));
