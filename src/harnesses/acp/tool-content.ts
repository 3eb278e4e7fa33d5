// What an ACP tool call shows, and what it has put out.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { fileDiff } from '../shared/requests.js';
import { diffOf } from '../shared/tools.js';
import { textOf } from './content.js';

const content = listOf(z.object({ content: z.unknown().optional(), path: text, oldText: text, newText: text }));
const terminalData = z.object({ data: z.string() });
const exit = z.object({ exitCode: maybe(z.int()), exit_code: maybe(z.int()), returncode: maybe(z.int()) });

interface Edit {
  path: string;
  before: string;
  after: string;
}

/** Its texts, with words for what is no text, and each file that it changes. */
export function contentOf(raw: JsonObject): { texts: string[]; edits: Edit[] } {
  const items = content.parse(raw.content);
  return {
    texts: items.flatMap((each) => wordsFor(each.content) ?? []),
    edits: items.flatMap(({ path = '', oldText: before = '', newText: after }) =>
      after === undefined ? [] : { path, before, after },
    ),
  };
}

/** Each file's hunks under a line that names it. */
export function diffsOf(edits: Edit[]): string {
  return edits
    .map(({ path, before, after }) => fileDiff(path, diffOf(before, after) ?? replaced(before, after)))
    .join('\n');
}

/** The next piece of a command's output, from an agent that streams it beside the content. */
export function terminalOutputOf(change: JsonObject): string {
  const { terminal_output: output, terminal_output_delta: delta } = fieldsOf(change._meta);
  return terminalData.safeParse(output ?? delta).data?.data ?? '';
}

/** ACP has no field for it, and many agents call a command completed however it ends. */
export function exitCodeOf(raw: JsonObject): number | undefined {
  const output = fieldsOf(raw.rawOutput);
  const places = [output, ...listOf(jsonObject).parse(output.contents), fieldsOf(raw._meta).terminal_exit];
  return listOf(exit)
    .parse(places)
    .flatMap(({ exitCode, exit_code, returncode }) => exitCode ?? exit_code ?? returncode ?? [])[0];
}

export function outputOf(raw: JsonObject, terminal: string): string {
  const shown = contentOf(raw).texts.join('\n');
  if (terminal)
    return terminal.includes(shown.trim()) || shown.includes(terminal.trim()) ? terminal : `${terminal}\n${shown}`;
  const whole = text.parse(fieldsOf(raw.rawOutput).content);
  // The content of a read may only say how many lines it had.
  if (raw.kind === 'read' && whole) return whole;
  if (shown || raw.rawOutput === undefined) return shown;
  return whole ?? (typeof raw.rawOutput === 'string' ? raw.rawOutput : JSON.stringify(raw.rawOutput));
}

/** None, for what is not an object. */
export function fieldsOf(value: unknown): JsonObject {
  // A parse that fails is slow, and most of these are absent.
  return (value === undefined ? undefined : jsonObject.safeParse(value).data) ?? {};
}

/** Each block has a line of its own here already. */
function wordsFor(block: unknown): string | undefined {
  return text.parse(fieldsOf(block).text) ?? textOf(block)?.trim();
}

/** For an edit that is too large to compare. */
function replaced(before: string, after: string): string {
  return `${before.replace(/^/gm, '-')}\n${after.replace(/^/gm, '+')}`;
}
