// Puts a tool call together from its updates and its permission request, each of which may hold any part of it.
import { quote } from 'shell-quote';
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { ToolCall, ToolKind } from '../../protocol/row.js';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent } from '../bridge.js';
import { listOf, text } from '../shared/lenient.js';
import { diffOf, toolCall } from '../shared/tools.js';
import { isOurTool, mcpToolOf } from './mcp-calls.js';
import { contentOf, diffsOf, exitCodeOf, fieldsOf, outputOf, terminalOutputOf } from './tool-content.js';

const TOOL_KINDS = new Map<unknown, ToolKind>([
  ['execute', 'shell'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['search', 'search'],
  ['fetch', 'fetch'],
]);
/** A title that names the tool, and not the command. */
const SHELL_TITLE = /^(Bash|Shell|Terminal|PowerShell)$/;

const rawCall = z.object({
  toolCallId: z.string().catch(''),
  name: text,
  title: text,
  kind: text,
  rawInput: jsonObject.catch({}),
  locations: listOf(z.object({ path: z.string() })),
});

export interface KnownCall {
  /** The agent's own account, with all that it has said merged in. */
  raw: JsonObject;
  call: ToolCall;
  /** The title that it first had. Undefined if another call has taken its id. */
  announced?: string;
  /** Its content is its arguments as JSON, until they are whole. */
  spellsInput: boolean;
  terminal: string;
}

/** Each tool call of a turn, or null once it has ended. */
export type Calls = Map<string, KnownCall | null>;

export type DescribeTool = (call: ToolCall, raw: JsonObject) => ToolCall;

/** A tool call, or the one that a permission request is about, in the record's shape. */
export function readToolCall(raw: JsonObject, describe?: DescribeTool, announced?: string): ToolCall {
  const { toolCallId, name, title, kind, rawInput, locations } = rawCall.parse(raw);
  const mcp = mcpToolOf(raw, announced);
  const tool = mcp ? 'mcp' : kindOf(raw);
  const { edits } = contentOf(raw);
  const [edit] = edits;
  const path = tool === 'read' || tool === 'edit' ? (edit?.path ?? locations[0]?.path) : undefined;
  const command = tool === 'shell' ? commandOf(rawInput, title) : undefined;
  const call = toolCall({
    id: toolCallId,
    tool,
    name: name ?? (mcp && `${mcp.server}.${mcp.tool}`) ?? kind ?? 'tool',
    title: mcp ? `${mcp.server}.${mcp.tool}` : title,
    input: { ...(path && { path }), ...rawInput, ...(command && { command }) },
    diff: edits.length > 1 ? diffsOf(edits) : edit && diffOf(edit.before, edit.after),
  });
  return describe?.(call, raw) ?? call;
}

export function translateTool(
  change: JsonObject & { toolCallId: string },
  calls: Calls,
  describe?: DescribeTool,
): BridgeEvent[] {
  const earlier = calls.get(change.toolCallId);
  // Some providers give every call the same id.
  const begins = change.sessionUpdate === 'tool_call' && !hasEnded(change);
  if (earlier === null && !begins) return [];
  const known = merge(earlier ?? undefined, change, describe);
  const ended = hasEnded(known.raw);
  calls.set(change.toolCallId, ended ? null : known);
  return [ended ? endOf(known) : { type: 'tool_start', call: known.call }];
}

/** The call that a permission request is about. Its later updates go on from what the request has told. */
export function requestedCall(asked: JsonObject, calls: Calls | undefined, describe?: DescribeTool): KnownCall {
  const id = String(asked.toolCallId);
  const open = calls?.get(id) ?? undefined;
  // Another call with the same id must not inherit the name of a tool that needs no approval.
  const isAnother = open && isOurTool(open.raw, open.announced) && contradicts(asked, open.raw);
  const earlier = isAnother ? undefined : open;
  const { status, ...told } = asked;
  const known = merge(earlier && { ...earlier, spellsInput: false }, told, describe);
  // What it shows to a person is not the call's output.
  calls?.set(id, { ...known, raw: { ...known.raw, content: undefined } });
  return known;
}

function contradicts(asked: JsonObject, known: JsonObject): boolean {
  const kindOf = (call: JsonObject): unknown => call.kind ?? 'other';
  return kindOf(asked) !== 'other' && kindOf(asked) !== kindOf(known);
}

function merge(earlier: KnownCall | undefined, change: JsonObject, describe?: DescribeTool): KnownCall {
  const said = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== null));
  const raw: JsonObject = { ...earlier?.raw, ...said };
  for (const key of ['rawInput', '_meta'])
    if (earlier?.raw[key] && jsonObject.safeParse(said[key]).success)
      raw[key] = { ...fieldsOf(earlier.raw[key]), ...fieldsOf(said[key]) };

  const [shown] = hasEnded(raw) ? [] : contentOf(said).texts;
  const spells = earlier?.spellsInput ?? beginsToSpell(said, shown);
  if (spells && shown !== undefined && raw.rawInput === undefined) {
    raw.rawInput = jsonObject.safeParse(parseJson(shown)).data;
    raw.content = undefined;
  }
  const showsCommand =
    said.sessionUpdate !== 'tool_call_update' && !spells && SHELL_TITLE.test(text.parse(raw.title) ?? '');
  if (shown && showsCommand && Object.keys(fieldsOf(raw.rawInput)).length === 0) raw.rawInput = { command: shown };

  const title = text.parse(said.title);
  const isAnother = said.sessionUpdate === 'tool_call' && title !== earlier?.announced;
  const announced = !earlier ? title : isAnother ? undefined : earlier.announced;
  return {
    raw,
    call: withEditOf(earlier?.call, readToolCall(raw, describe, announced)),
    announced,
    spellsInput: spells && raw.rawInput === undefined,
    terminal: (earlier?.terminal ?? '') + terminalOutputOf(change),
  };
}

/** A call that has only a tool's name, and then the start of a JSON object. */
function beginsToSpell({ sessionUpdate, title }: JsonObject, shown: string | undefined): boolean {
  return sessionUpdate === 'tool_call' && /^[\w.-]+$/.test(text.parse(title) ?? '') && /^\s*(\{|$)/.test(shown ?? '-');
}

function kindOf({ kind, title }: JsonObject): ToolKind {
  return TOOL_KINDS.get(kind) ?? (kind === undefined && SHELL_TITLE.test(text.parse(title) ?? '') ? 'shell' : 'other');
}

/** Some agents give the command as a list of words, and some give no input and have it as the title. */
function commandOf(input: JsonObject, title = ''): string | undefined {
  const words = z.array(z.string()).safeParse(input.command).data;
  if (words) return quote(words);
  return Object.keys(input).length === 0 && !SHELL_TITLE.test(title) ? title : undefined;
}

/** A result often replaces the content that held the path and the diff. */
function withEditOf(earlier: ToolCall | undefined, call: ToolCall): ToolCall {
  if (earlier?.diff === undefined || call.diff !== undefined) return call;
  return toolCall({ ...call, diff: earlier.diff, input: { path: earlier.input.path, ...call.input } });
}

function hasEnded({ status }: JsonObject): boolean {
  return status === 'completed' || status === 'failed';
}

function endOf({ raw, call, terminal }: KnownCall): BridgeEvent {
  const output = outputOf(raw, terminal);
  const code = call.tool === 'shell' ? exitCodeOf(raw) : undefined;
  const isUntold = code && !/exit(ed with|_| )? ?code/i.test(output);
  return {
    type: 'tool_end',
    call,
    failed: raw.status === 'failed' || Boolean(code),
    output: isUntold ? `${output.trimEnd()}\nExit code: ${code}`.trimStart() : output,
  };
}
