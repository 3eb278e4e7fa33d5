// A transcript as the turns of a record.
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import type { ToolCall } from '../../protocol/row.js';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { maybe, text } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import { SYNTHETIC, transcriptRow, type RowOf, type TranscriptRow } from './payloads.js';
import { isReport, teammateIn } from './prompts.js';
import { describeTool, Plan, resultsIn } from './tools.js';

const node = z.object({
  uuid: z.string(),
  parentUuid: text,
  /** The parent of a compaction's boundary. */
  logicalParentUuid: text,
  isSidechain: maybe(z.boolean()),
  isMeta: maybe(z.boolean()),
  isCompactSummary: maybe(z.boolean()),
});

type Node = z.infer<typeof node> & { row?: TranscriptRow };

const MAIL = /^(?:.*\n)?(<nexus from=[^]*<\/nexus>)/;
const NO_PROMPT = /^(\[Request interrupted by user|<(local-command|bash-std|system-reminder))/;
const COMMAND = /^<command-[^]*?(?<=<command-name>)([^<]+)(?:[^]*<command-args>([^<]*))?/;

/** The turns that began before a time. */
export async function readPast(transcript: string | undefined, before: number): Promise<PastTurn[]> {
  const lines = transcript === undefined ? [] : (await readFile(transcript, 'utf8')).split('\n');
  return turnsIn(lines.map(parseJson)).filter(({ at }) => !(Date.parse(at) >= before));
}

export function turnsIn(lines: unknown[]): PastTurn[] {
  const nodes = new Map<string, Node>();
  for (const line of lines) {
    const { data } = node.safeParse(line);
    if (data && !data.isSidechain) nodes.set(data.uuid, { ...data, row: transcriptRow.safeParse(line).data });
  }
  const wasRewound = rewoundAmong(nodes);
  const turns: { at: string; events: BridgeEvent[] }[] = [];
  const reader = new RowReader();
  let events: BridgeEvent[] | undefined;
  for (const each of nodes.values()) {
    const { row } = each;
    const opening = row?.type === 'user' ? openingOf(row, each) : undefined;
    if (opening) events = wasRewound(each) ? undefined : opening;
    if (opening && events) turns.push({ at: row?.timestamp ?? new Date(0).toISOString(), events });
    if (row && !opening) events?.push(...reader.read(row));
  }
  // A command that the model did not answer is no turn.
  const isTurn = ([first, second]: PastTurn['items']): boolean =>
    second !== undefined || (first !== undefined && !(first.kind === 'input' && /^[/!]/.test(first.text)));
  return turns.map(({ at, events }) => ({ at, items: pastItems(events) })).filter(({ items }) => isTurn(items));
}

/** A transcript is a tree, and keeps what a rewind has left behind. What lies before a break in its line stays. */
function rewoundAmong(nodes: Map<string, Node>): (node: Node) => boolean {
  const all = [...nodes.values()];
  const line = new Set<Node>();
  for (let at = all.at(-1); at && !line.has(at); at = nodes.get(at.parentUuid ?? at.logicalParentUuid ?? ''))
    line.add(at);
  const root = all.findIndex((each) => line.has(each));
  const left = new Set(all.slice(root).filter((each) => !line.has(each)));
  return (each) => left.has(each);
}

/** Undefined unless the row opens a turn. One that Claude or another session began has no input. */
function openingOf(row: RowOf<'user'>, { isMeta, isCompactSummary }: Node): BridgeEvent[] | undefined {
  const { content } = row.message;
  if (isCompactSummary || content.some(({ type }) => type === 'tool_result')) return undefined;
  const prompt = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const isNobodys = row.promptSource === 'system' || (row.origin !== undefined && row.origin.kind !== 'human');
  if (!isNobodys && (isMeta || NO_PROMPT.test(prompt))) return undefined;
  return inputOf(prompt, isNobodys);
}

function inputOf(prompt: string, isNobodys: boolean): BridgeEvent[] {
  if (isReport(prompt) || teammateIn(prompt).length > 0) return [];
  const [, command, args = ''] = COMMAND.exec(prompt) ?? [];
  const shell = /^<bash-input>([^]*)<\/bash-input>/.exec(prompt)?.[1];
  const typed = command ? `${command} ${args}` : shell ? `!${shell}` : prompt;
  const said = isNobodys ? MAIL.exec(prompt)?.[1] : typed.trimEnd();
  return said ? [{ type: 'input', text: said }] : [];
}

class RowReader {
  readonly #calls = new Map<string, ToolCall>();
  readonly #plan = new Plan();

  read(row: TranscriptRow): BridgeEvent[] {
    if (row.type === 'attachment' && row.attachment.type === 'queued_command')
      return inputOf(row.attachment.prompt, ![undefined, 'human'].includes(row.attachment.origin?.kind));
    if (row.type === 'user') return resultsIn(row, this.#calls, this.#plan);
    if (row.type !== 'assistant' || row.message.model === SYNTHETIC) return [];
    return row.message.content.flatMap((block): BridgeEvent[] => {
      if (block.type !== 'tool_use')
        return [{ type: 'prose', of: block.type, text: block.type === 'text' ? block.text : block.thinking }];
      this.#calls.set(block.id, describeTool(block.id, block.name, block.input));
      return [];
    });
  }
}
