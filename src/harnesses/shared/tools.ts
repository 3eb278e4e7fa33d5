import { structuredPatch } from 'diff';
import type { JsonObject } from '../../protocol/agent.js';
import type { PlanEntry, ToolCall, ToolKind } from '../../protocol/row.js';

// Vendors name the same few arguments differently.
const PATH_KEYS = ['path', 'file_path', 'filePath', 'notebook_path', 'absolute_path'];
const SUBJECT_KEYS: Record<ToolKind, string[]> = {
  shell: ['command', 'cmd'],
  read: PATH_KEYS,
  edit: PATH_KEYS,
  search: ['pattern', 'query'],
  fetch: ['url', 'query'],
  task: ['description', 'goal', 'prompt'],
  mcp: [],
  other: [],
};
const CANONICAL_KEY: Partial<Record<ToolKind, string>> = { shell: 'command', read: 'path', edit: 'path' };
const DIFF_TIMEOUT_MS = 200;

/** A vendor's tool call in the record's shape: `command` or `path` in its input, and its subject as the title. */
export function toolCall(call: Omit<ToolCall, 'title'> & { title?: string }): ToolCall {
  const subject = firstText(call.input, SUBJECT_KEYS[call.tool]);
  const key = CANONICAL_KEY[call.tool];
  const input = key && subject !== undefined ? { ...call.input, [key]: subject } : call.input;
  return { ...call, input, title: subject ?? call.title ?? call.name };
}

/** Unified-diff hunks, without file headers. Undefined for an edit too large to compare quickly. */
export function diffOf(before: string, after: string): string | undefined {
  return structuredPatch('', '', before, after, '', '', { context: 2, timeout: DIFF_TIMEOUT_MS })
    ?.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines.filter((line) => !line.startsWith('\\')),
    ])
    .join('\n');
}

export function planEntry(text: string, status: string | undefined): PlanEntry {
  if (status === 'completed') return { text, status };
  return { text, status: /^in_?progress$/i.test(status ?? '') ? 'in_progress' : 'pending' };
}

function firstText(input: JsonObject, keys: string[]): string | undefined {
  return keys.map((key) => input[key]).find((value) => typeof value === 'string');
}
