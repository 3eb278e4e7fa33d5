import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import type { ToolCall } from '../../protocol/row.js';
import { diffOf } from '../shared/tools.js';

const LARGEST_FILE = 2 ** 22;

const write = z.object({ file_path: z.string(), content: z.string() });
const edit = z.object({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().catch(false),
});

/** The hunks that a call would make in its file as that is now. Undefined where they cannot be known. */
export function diffOfEdit({ name, input }: ToolCall): string | undefined {
  const written = name === 'Write' ? write.safeParse(input).data : undefined;
  const edited = name === 'Edit' ? edit.safeParse(input).data : undefined;
  const path = (written ?? edited)?.file_path;
  const before = path === undefined ? undefined : contentOf(path);
  if (before === undefined) return undefined;
  if (written) return diffOf(before, written.content);
  // Claude also matches loosely, as with curly quotes.
  if (!edited || !before.includes(edited.old_string)) return undefined;
  const { old_string: old, new_string: next, replace_all: all } = edited;
  return diffOf(before, all && old ? before.replaceAll(old, () => next) : before.replace(old, () => next));
}

/** Empty for a file that is not there yet. */
function contentOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    return stats.isFile() && stats.size <= LARGEST_FILE
      ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n')
      : undefined;
  } catch {
    return undefined;
  }
}
